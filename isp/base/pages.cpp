#include "isp/base/pages.h"

#include <linux/dma-buf.h>
#include <sys/ioctl.h>
#include <sys/mman.h>

#include <cerrno>
#include <cstring>

#include "isp/base/error.h"
#include "isp/base/geometry.h"

namespace ispd {

constexpr int kReadWrite = PROT_READ | PROT_WRITE;

Pages::Pages(size_t length) {
  void* start = mmap(nullptr, length + pageSize(), kReadWrite, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (start == MAP_FAILED)
    throw Error("cannot take {} MB for a frame: {}", length / 1'000'000, std::strerror(errno));
  bytes_ = {static_cast<uint8_t*>(start), length};
}

Pages::Pages(int fd, std::string_view owner, off_t offset, size_t length, UniqueFd dmaBuf) : Pages(length) {
  if (mmap(bytes_.data(), length, kReadWrite, MAP_SHARED | MAP_FIXED, fd, offset) == MAP_FAILED)
    throw Error("{}: cannot map a buffer: {}", owner, std::strerror(errno));
  dmaBuf_ = std::move(dmaBuf);
}

Pages::~Pages() {
  munmap(bytes_.data(), withSparePage().size());
}

size_t Pages::pageSize() {
  return sysconf(_SC_PAGESIZE);
}

std::span<uint8_t> Pages::wholePages() const {
  return {bytes_.data(), roundUp(bytes_.size(), pageSize())};
}

std::span<uint8_t> Pages::withSparePage() const {
  return {bytes_.data(), wholePages().size() + pageSize()};
}

Pages::HostAccess::HostAccess(const Pages& pages, bool writes) : dmaBuf_(pages.dmaBuf()), writes_(writes) {
  synchronise(DMA_BUF_SYNC_START);
}

Pages::HostAccess::~HostAccess() {
  synchronise(DMA_BUF_SYNC_END);
}

void Pages::HostAccess::synchronise(uint64_t edge) const {
  dma_buf_sync access{edge | (writes_ ? DMA_BUF_SYNC_RW : DMA_BUF_SYNC_READ)};
  if (dmaBuf_ < 0)
    return;
  // A signal ends the wait for the device early. Any other failure means that the buffer has no need of this.
  while (ioctl(dmaBuf_, DMA_BUF_IOCTL_SYNC, &access) < 0 && (errno == EINTR || errno == EAGAIN)) {
  }
}

}  // namespace ispd
