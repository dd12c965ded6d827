#include "isp/compute/opencl/importer.h"

#include <fcntl.h>
#include <gtest/gtest.h>

#include "isp/base/unique_fd.h"

namespace ispd::test {
namespace {

/// The runtimes that the tests run on lack the extensions, so these only check what each is asked.
TEST(ClImporter, GivesKhronosADescriptorOfItsOwnAndClosesOneThatIsRefused) {
  static int given = -1;
  const compute::ClImporter importer(
      nullptr,
      {.create = [](cl_context, const cl_ulong* properties, cl_mem_flags, size_t bytes, void* host, cl_int*) {
        given = static_cast<int>(properties[1]);
        const bool valid = properties[0] == 0x2067 && properties[2] == 0 && !host && bytes == 4096;
        return valid ? reinterpret_cast<cl_mem>(&given) : nullptr;
      }});
  const UniqueFd own(open("/dev/null", O_RDONLY | O_CLOEXEC));
  ASSERT_NE(importer.dmaBuf(own.get(), 4096).memory, nullptr);
  EXPECT_NE(given, own.get());
  EXPECT_EQ(close(given), 0);
  EXPECT_EQ(importer.dmaBuf(own.get(), 8192).memory, nullptr);
  EXPECT_EQ(fcntl(given, F_GETFD), -1);
}

TEST(ClImporter, ShowsArmTheDescriptor) {
  static int given = -1;
  const compute::ClImporter importer(
      nullptr, {.importDmaBuf = [](cl_context, cl_mem_flags, const cl_import_properties_arm* properties,
                                   void* memory, size_t, cl_int*) {
        given = *static_cast<int*>(memory);
        return properties[0] == 0x40B2 && properties[1] == 0x40B4 ? reinterpret_cast<cl_mem>(&given)
                                                                  : nullptr;
      }});
  EXPECT_NE(importer.dmaBuf(7, 4096).memory, nullptr);
  EXPECT_EQ(given, 7);
  EXPECT_EQ(compute::ClImporter(nullptr, {}).dmaBuf(7, 4096).memory, nullptr);
}

}  // namespace
}  // namespace ispd::test
