#include "bpf/symbols/hidden_symbols.h"

#include <fmt/format.h>
#include <gtest/gtest.h>

#include <sstream>

namespace lockblame::bpf {
namespace {

// How a made-up kernel would print an address as a symbol. It has three functions of 0x100 bytes
// each, starting at 0x100000, and directly after them one function of the module xfs.
std::string words_of_a_kernel(std::uint64_t address) {
  const std::array names{"_stext", "first", "second", "theirs"};
  const std::uint64_t index = (address - 0x100000) / 0x100;
  if (index >= names.size()) return fmt::format("{:#x}", address);
  return fmt::format("{}+{:#x}/0x100{}", names.at(index), address % 0x100,
                     index == 3 ? " [xfs]" : "");
}

std::string restored(const std::string& text) {
  std::istringstream listing(text);
  return with_addresses(listing, 0x100234, words_of_a_kernel);
}

TEST(HiddenSymbols, GetTheirAddressesBack) {
  EXPECT_EQ(
      restored("0 T _stext\n0 T first\n0 t alias\n0 T second\n0 T _etext\n0 t theirs\t[xfs]\n"),
      "100000 T _stext\n100100 T first\n100100 t alias\n100200 T second\n100300 T _etext\n");
}

TEST(HiddenSymbols, StayHiddenIfTheListingIsOfAnotherKernel) {
  EXPECT_EQ(restored("0 T _stext\n0 T other\n0 T second\n"), "");
}

TEST(HiddenSymbols, OfModulesAreAskedForOneByOne) {
  AskedSymbols symbols(words_of_a_kernel);
  EXPECT_EQ(symbols.in_module_at(0x100310).value_or(Symbol{}).name, "theirs");
  EXPECT_FALSE(symbols.in_module_at(0x100110));
}

}  // namespace
}  // namespace lockblame::bpf
