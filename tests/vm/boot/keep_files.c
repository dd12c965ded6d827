// The guest's files come over virtio, and the 9p driver does not survive the reset that follows a suspend.
// This module exempts those devices, which is sound for a suspend that stops short of cutting the power.

#include <linux/module.h>
#include <linux/pci.h>

static void exempt_virtio_devices(bool exempt) {
  struct pci_dev* device = NULL;

  while ((device = pci_get_device(PCI_VENDOR_ID_REDHAT_QUMRANET, PCI_ANY_ID, device)))
    dev_pm_syscore_device(&device->dev, exempt);
}

static int __init keep_files_init(void) {
  exempt_virtio_devices(true);
  return 0;
}

static void __exit keep_files_exit(void) {
  exempt_virtio_devices(false);
}

module_init(keep_files_init);
module_exit(keep_files_exit);
MODULE_LICENSE("Dual MIT/GPL");
