#include "core/samples/arrays/npy.h"

#include <algorithm>
#include <array>
#include <bit>
#include <charconv>

#include "core/base/text.h"
#include "core/tensor/movement.h"

namespace lowerdeck {
namespace {

static_assert(std::endian::native == std::endian::little);

constexpr std::string_view kNpyMagic = "\x93NUMPY";
constexpr size_t kNpyAlignment = 64;
constexpr size_t kNpyMaxRank = 64;

struct NpyType {
  std::string_view code;
  ElementType element;
};
constexpr std::array<NpyType, 12> kNpyTypes{{
    {"f2", ElementType::Float16},
    {"f4", ElementType::Float32},
    {"f8", ElementType::Float64},
    {"i1", ElementType::Int8},
    {"i2", ElementType::Int16},
    {"i4", ElementType::Int32},
    {"i8", ElementType::Int64},
    {"u1", ElementType::UInt8},
    {"u2", ElementType::UInt16},
    {"u4", ElementType::UInt32},
    {"u8", ElementType::UInt64},
    {"b1", ElementType::Bool},
}};

struct NpyHeader {
  ElementType element = ElementType::Unknown;
  bool bigEndian = false;
  bool fortranOrder = false;
  Shape shape;
  size_t dataAt = 0;
};

// The header is a Python dictionary. This gives the text from the value of `key` onwards.
Result<std::string_view> headerValue(std::string_view header, std::string_view key) {
  const size_t colon = header.find(':', header.find(key));
  const size_t start = colon == header.npos ? colon : header.find_first_not_of(' ', colon + 1);
  if (start == header.npos) return fail("the header has no '{}'; the file is damaged.", key);
  return header.substr(start);
}

Result<ElementType> parseElement(std::string_view code) {
  const auto* known = std::ranges::find(kNpyTypes, code, &NpyType::code);
  if (known != kNpyTypes.end()) return known->element;
  if (code.starts_with('O')) {
    return fail(
        "it holds pickled Python objects, not numbers. Save one array of one shape, such as "
        "np.stack(samples).");
  }
  return fail("its elements are not plain numbers. Save array.astype(np.float32).");
}

Result<Shape> parseShapeTuple(std::string_view text) {
  const size_t close = text.find(')');
  if (!text.starts_with('(') || close == text.npos) return fail("the header's shape is damaged.");
  Shape shape;
  constexpr std::string_view kFiller = "(, L";  // Python 2 wrote "3L".
  for (size_t at = text.find_first_not_of(kFiller); at < close;) {
    const auto [end, error] = std::from_chars(&text[at], &text[close], shape.emplace_back());
    if (error != std::errc() || shape.size() > kNpyMaxRank) {
      return fail("the header's shape is damaged.");
    }
    at = text.find_first_not_of(kFiller, end - text.data());
  }
  return shape;
}

Result<NpyHeader> parseHeader(std::string_view text) {
  // '<f4': a quote, the byte order and the code.
  std::string_view code = TRY(headerValue(text, "descr")).substr(1);
  code = code.substr(0, code.find_first_of("'\""));
  NpyHeader header;
  header.bigEndian = code.starts_with('>');
  if (code.find_first_of("<>|=") == 0) code.remove_prefix(1);
  header.element = TRY(parseElement(code));
  header.fortranOrder = TRY(headerValue(text, "fortran_order")).starts_with("True");
  const std::string_view shape = TRY(headerValue(text, "shape"));
  header.shape = TRY(parseShapeTuple(shape));
  TRY(checkedElementCount(header.shape));
  return header;
}

Result<StoredArray> arrayOf(const NpyHeader& header, const ByteSource& data) {
  if (elementCount(header.shape) > std::ssize(data) / sizeOf(header.element)) {
    return fail("the file is cut short: it has {} of data for {} {}. Save or copy it again.",
                bytesText(std::ssize(data)), nameOf(header.element), shapeText(header.shape));
  }
  StoredArray array{header.element, header.shape, data, header.bigEndian};
  if (!header.fortranOrder) return array;
  // Each sample is spread over the whole file, so this one order is read at once.
  Permutation reversed = identityPermutation(std::ssize(header.shape));
  std::ranges::reverse(reversed);
  const auto rows = std::make_shared<const Tensor>(
      transpose(TRY(array.read(0, permuted(header.shape, reversed))), reversed));
  return StoredArray{header.element, header.shape, ByteSource(SharedBytes{rows, rows->bytes()})};
}

Result<NpyHeader> readHeader(const ByteSource& file) {
  // The magic, two bytes of version, the header's length, the header, the elements.
  constexpr size_t kLengthAt = kNpyMagic.size() + 2;
  const SharedBytes start = TRY(file.slice(0, kLengthAt + 4).read());
  const std::string_view text = start.text();
  if (!text.starts_with(kNpyMagic)) return fail("this is not a NumPy array. Save it with np.save.");
  if (text.size() < kLengthAt + 4) return fail("the file is cut short. Save or copy it again.");
  const int version = static_cast<uint8_t>(text[kNpyMagic.size()]);
  if (version < 1 || version > 3) return fail("NumPy format version {} is not known.", version);
  const size_t lengthSize = version == 1 ? 2 : 4;
  uint32_t length = 0;
  text.copy(reinterpret_cast<char*>(&length), lengthSize, kLengthAt);
  const size_t dataAt = kLengthAt + lengthSize + length;
  if (dataAt > file.size()) return fail("the file is cut short. Save or copy it again.");
  const SharedBytes dictionary = TRY(file.slice(kLengthAt + lengthSize, length).read());
  NpyHeader header = TRY(parseHeader(dictionary.text()));
  header.dataAt = dataAt;
  return header;
}

}  // namespace

Result<size_t> declaredNpyBytes(const ByteSource& start) {
  const NpyHeader header = TRY(readHeader(start));
  return header.dataAt + static_cast<size_t>(elementCount(header.shape) * sizeOf(header.element));
}

Result<StoredArray> openNpy(const ByteSource& file) {
  const NpyHeader header = TRY(readHeader(file));
  return arrayOf(header, file.slice(header.dataAt));
}

Result<StoredArray> openNpy(const std::filesystem::path& path) {
  return openNpy(TRY(ByteSource::open(path))).context("{}", path.string());
}

Result<Tensor> parseNpy(const SharedBytes& file) { return TRY(openNpy(ByteSource(file))).read(); }

Result<Tensor> readNpy(const std::filesystem::path& path) { return TRY(openNpy(path)).read(); }

Result<std::string> writeNpy(const Tensor& tensor) {
  const auto* type = std::ranges::find(kNpyTypes, tensor.element(), &NpyType::element);
  if (type == kNpyTypes.end()) return fail("NumPy has no {} type.", nameOf(tensor.element()));
  std::string header = fmt::format("{{'descr': '{}{}', 'fortran_order': False, 'shape': ({}{}), }}",
                                   sizeOf(tensor.element()) == 1 ? '|' : '<', type->code,
                                   listText(tensor.shape()), tensor.rank() == 1 ? "," : "");
  const size_t unpadded = kNpyMagic.size() + 4 + header.size() + 1;
  header.append((kNpyAlignment - unpadded % kNpyAlignment) % kNpyAlignment, ' ');
  header += '\n';

  std::string file(kNpyMagic);
  file += {1, 0, static_cast<char>(header.size() & 0xFF), static_cast<char>(header.size() >> 8)};
  file += header;
  file.append(reinterpret_cast<const char*>(tensor.bytes().data()), tensor.bytes().size());
  return file;
}

}  // namespace lowerdeck
