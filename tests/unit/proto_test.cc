// The protobuf wire format. The fixed bytes are the examples of its encoding guide.
#include "tests/unit/support.h"

#include "base/grpc/proto.h"

#include <vector>

using namespace std::string_literals;

namespace {

class Writer {
public:
  operator GByteArray *() const { return array.get(); }
  std::string bytes() const { return {array->data, array->data + array->len}; }

private:
  std::shared_ptr<GByteArray> array{g_byte_array_new(), g_byte_array_unref};
};

// Holds a copy of just the right size, so that ASan sees any read past its end.
class Reader {
public:
  explicit Reader(const std::string &text)
      : bytes(g_bytes_new(text.data(), text.size()), g_bytes_unref) {}
  operator Proto() { return proto_open(bytes.get(), &malformed); }
  bool malformed = false;

private:
  std::shared_ptr<GBytes> bytes;
};

std::string text(Proto view) { return {view.data, view.data + view.size}; }

TEST(Proto, WritesTheKnownEncodings) {
  Writer number, negative, word, nested, high_field;
  proto_put_int(number, 1, 150);
  proto_put_int(negative, 1, -2);
  proto_put_string(word, 2, "testing");
  proto_put_string(word, 3, nullptr);
  size_t inner = proto_begin(nested, 3);
  proto_put_int(nested, 1, 150);
  proto_end(nested, inner);
  proto_put_int(high_field, 16, 1);
  EXPECT_EQ(number.bytes(), "\x08\x96\x01");
  EXPECT_EQ(negative.bytes(), "\x08\xfe\xff\xff\xff\xff\xff\xff\xff\xff\x01");
  EXPECT_EQ(word.bytes(), "\x12\x07testing");
  EXPECT_EQ(nested.bytes(), "\x1a\x03\x08\x96\x01");
  EXPECT_EQ(high_field.bytes(), "\x80\x01\x01");
}

TEST(Proto, ReadsBackIntegersAtEveryWidth) {
  for (int bit = 0; bit < 64; bit++) {
    for (uint64_t value : {1ULL << bit, (1ULL << bit) - 1, ~(1ULL << bit)}) {
      Writer writer;
      proto_put_int(writer, (1U << 29) - 1, static_cast<int64_t>(value));
      Reader reader(writer.bytes());
      EXPECT_EQ(proto_int(reader, (1U << 29) - 1), static_cast<int64_t>(value));
      EXPECT_FALSE(reader.malformed);
    }
  }
}

TEST(Proto, NestsMessagesOnBothSidesOfEachLengthsWidth) {
  for (size_t size : {0, 123, 124, 125, 126, 127, 128, 16378, 16381, 16384, 3 << 20}) {
    std::string content(size, 'x');
    Writer writer;
    size_t outer = proto_begin(writer, 1);
    size_t inner = proto_begin(writer, 2);
    proto_put_bytes(writer, 3, content.data(), size);
    proto_end(writer, inner);
    proto_end(writer, outer);
    proto_put_int(writer, 4, -25);
    Reader reader(writer.bytes());
    EXPECT_EQ(text(proto_get(proto_get(proto_get(reader, 1), 2), 3)), content);
    EXPECT_EQ(proto_int(reader, 4), -25);
    EXPECT_FALSE(reader.malformed);
  }
}

TEST(Proto, ReadsWhatIsAbsentAsEmpty) {
  Reader reader("\x0a\0"s);
  EXPECT_TRUE(proto_has(reader, 1));
  EXPECT_FALSE(proto_has(reader, 2));
  EXPECT_EQ(proto_int(proto_get(proto_get(reader, 2), 1), 1), 0);
  EXPECT_EQ(take(proto_dup_string(reader, 2)), "");
  EXPECT_EQ(proto_get(reader, 0).size, 0U); // no field has that number
  EXPECT_FALSE(reader.malformed);
}

TEST(Proto, StepsThroughRepeatsPastFieldsOfEveryType) {
  Reader reader("\x0a\x01p\x10\x07\x19........\x0a\0\x25....\x0a\x02qr\x10\x09"s);
  std::vector<std::string> items;
  for (Proto rest = reader, item; proto_next(&rest, 1, &item);)
    items.push_back(text(item));
  EXPECT_EQ(items, (std::vector<std::string>{"p", "", "qr"}));
  EXPECT_EQ(proto_int(reader, 2), 9) << "the last counts";
  EXPECT_FALSE(reader.malformed);
}

TEST(Proto, MendsStringsButNotBytes) {
  Reader reader("\x0a\x04p\0\xffq"s);
  g_autoptr(GBytes) bytes = proto_dup_bytes(reader, 1);
  EXPECT_EQ(take(proto_dup_string(reader, 1)), "p\uFFFD\uFFFDq");
  EXPECT_EQ(text(proto_open(bytes, &reader.malformed)), "p\0\xffq"s);
}

TEST(Proto, FlagsWhatIsMalformed) {
  const std::string cases[] = {
      "\x08",                                    // no value
      "\x08\x80",                                // half a varint
      "\x08" + std::string(10, '\x80') + "\x01", // too long a one
      "\x12\x05xy",                              // too few bytes
      "\x12" + std::string(9, '\xff') + "\x01",  // a length that would wrap
      "\x11....",                                // half a fixed64
      "\x15..",                                  // half a fixed32
      "\x13\x14",                                // a group
      "\x17",                                    // no such type
      "\0\0"s,                                   // field 0
      "\x88\x80\x80\x80\x80\x01\x05",            // field 1 + 2^32
      "\x0a\x01x",                               // a string for an integer
  };
  for (const std::string &bytes : cases) {
    Reader reader(bytes);
    EXPECT_EQ(proto_int(reader, 1), 0) << testing::PrintToString(bytes);
    EXPECT_TRUE(reader.malformed) << testing::PrintToString(bytes);
  }
}

TEST(Proto, FlagsTheWholeWhenAPartIsMalformed) {
  Reader reader("\x0a\x01\x08");
  Proto part = proto_get(reader, 1);
  EXPECT_FALSE(reader.malformed);
  proto_int(part, 1);
  EXPECT_TRUE(reader.malformed);
}

TEST(Proto, StaysInsideRandomBytes) {
  Generator generator(1, false);
  for (int round = 0; round < 20000; round++) {
    std::string bytes(generator.below(24), '\0');
    for (char &byte : bytes)
      byte = static_cast<char>(generator.below(generator.below(4) ? 20 : 256));
    Reader reader(bytes);
    Proto whole = reader;
    Proto part = proto_get(proto_get(whole, 1), 2);
    ASSERT_TRUE(!part.size ||
                (part.data > whole.data && part.data + part.size <= whole.data + whole.size));
  }
}

} // namespace
