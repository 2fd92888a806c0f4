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
  std::array<char, 64> bytes{};
  const Object first = (*this)[0];
  if (!first) return {};
  const std::size_t size = type_->element() ? std::min(type_->size(), bytes.size()) : bytes.size();
  if (!memory_->read(first.address_, std::as_writable_bytes(std::span(bytes).first(size))))
    return {};
  return {bytes.data(), strnlen(bytes.data(), size)};
}

}  // namespace lockblame::bpf
