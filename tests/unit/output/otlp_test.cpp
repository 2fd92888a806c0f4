#include <gmock/gmock.h>

#include "output/otlp/messages.h"
#include "output/otlp/settings.h"
#include "output/sink/spec.h"

namespace lockblame::otlp {
namespace {

using namespace testing;

class OtlpVariables : public Test {
 protected:
  void set(const std::string& suffix, const char* value) {
    names_.push_back("OTEL_EXPORTER_OTLP_" + suffix);
    setenv(names_.back().c_str(), value, 1);
  }

  void TearDown() override {
    for (const std::string& name : names_) unsetenv(name.c_str());
  }

  std::vector<std::string> names_;
};

TEST_F(OtlpVariables, TheUrlBeatsTheVariableForLogsWhichBeatsThatForAll) {
  EXPECT_EQ(read_settings("").endpoint.shown(), "http://localhost:4318/v1/logs");
  set("ENDPOINT", "https://all/otlp/");
  EXPECT_EQ(read_settings("").endpoint.shown(), "https://all/otlp/v1/logs");
  set("LOGS_ENDPOINT", "http://logs:1/as/it/is");
  EXPECT_EQ(read_settings("").endpoint.shown(), "http://logs:1/as/it/is");
  EXPECT_EQ(read_settings("http://[::1]:2/v1/logs").endpoint.shown(), "http://[::1]:2/v1/logs");
}

TEST_F(OtlpVariables, HeadersAreDecodedAndCredentialsBecomeOne) {
  set("HEADERS", " X-Key = a%2Cb=c ,");
  EXPECT_EQ(read_settings("http://me:pw@host").headers,
            (Pairs{{"x-key", "a,b=c"}, {"authorization", "Basic bWU6cHc="}}));
}

TEST_F(OtlpVariables, AnErrorNamesTheVariableAndNotItsValue) {
  const std::vector<std::pair<std::string, const char*>> wrong{
      {"HEADERS", "secret"},    {"HEADERS", "a=secret%0d%0aHost: b"},
      {"HEADERS", "a=secret%"}, {"ENDPOINT", "secret"},
      {"PROTOCOL", "secret"},   {"TIMEOUT", "1secret"},
      {"CLIENT_KEY", "secret"}, {"COMPRESSION", "secret"}};
  for (const auto& [suffix, value] : wrong) {
    set(suffix, value);
    EXPECT_THAT([] { read_settings(""); },
                ThrowsMessage<std::invalid_argument>(
                    AllOf(HasSubstr("OTLP_" + suffix), Not(HasSubstr("secret")))));
    TearDown();
  }
}

TEST(OtlpSink, IsNamedWithoutItsSecrets) {
  EXPECT_EQ(sink::name_of(sink::parse_specs("otlp:https://me:pw@host/a?key=k").front()),
            "otlp:https://host/a/v1/logs");
}

TEST(OtlpReply, ThatIsNoProtobufRejectsNothing) {
  for (const char* body : {"", "OK", "{}", "\x0a\x7f"}) EXPECT_EQ(decode_reply(body).rejected, 0);
}

}  // namespace
}  // namespace lockblame::otlp
