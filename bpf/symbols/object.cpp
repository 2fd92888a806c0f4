#include "bpf/symbols/object.h"

#include <algorithm>
#include <array>
#include <cstring>

namespace lockblame::bpf {

std::uint64_t Memory::number(Address address, std::size_t size) const {
  std::uint64_t value = 0;
  const auto bytes = std::as_writable_bytes(std::span(&value, 1));
  return size <= bytes.size() && read(address, bytes.first(size)) ? value : 0;
}

Object Object::target() const {
  const auto pointee = type_ ? type_->pointee() : std::nullopt;
  return pointee ? Object(*memory_, pointee, number()) : *this;
}

Object Object::at(std::string_view path) const {
  const std::size_t dot = path.find('.');
  const Object whole = type_ && type_->element() ? (*this)[0] : target();
  const auto member = whole ? whole.type_->member(path.substr(0, dot)) : std::nullopt;
  if (!member) return absent();
  const Object part(*memory_, member->type, whole.address_ + member->offset);
  return dot == std::string_view::npos ? part : part.at(path.substr(dot + 1));
}

Object Object::operator[](std::size_t index) const {
  if (!type_) return absent();
  const auto element = type_->element();
  const Object first = element ? Object(*memory_, element, address_) : target();
  if (!first) return absent();
  return {*memory_, first.type_, first.address_ + index * first.type_->size()};
}

std::uint64_t Object::number() const {
  return type_ ? memory_->number(address_, type_->size()) : 0;
}

std::string Object::text() const {
  constexpr std::size_t kLongest = 256;
  const Object first = (*this)[0];
  if (!first) return {};
  const std::size_t most = type_->element() ? std::min(type_->size(), kLongest) : kLongest;
  std::string text;
  for (std::array<char, 64> piece{}; text.size() < most;) {
    const auto part = std::span(piece).first(std::min(piece.size(), most - text.size()));
    if (!memory_->read(first.address_ + text.size(), std::as_writable_bytes(part))) return {};
    const std::size_t length = strnlen(part.data(), part.size());
    text.append(part.data(), length);
    if (length < part.size()) break;
  }
  return text;
}

}  // namespace lockblame::bpf
