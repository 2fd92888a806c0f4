#include "http_server.h"
#include "sink_fixture.h"

namespace lockblame::sink {
namespace {

using samples::HttpServer;

class OtlpDelivery : public SinkTest {
 protected:
  void TearDown() override {
    for (const char* name : {"HTTP_PROXY", "OTEL_EXPORTER_OTLP_HEADERS"}) unsetenv(name);
    SinkTest::TearDown();
  }

  void deliver_one_event(const std::string& url) {
    open("otlp:" + url);
    publish(1);
    ASSERT_TRUE(drains());
  }
};

TEST_F(OtlpDelivery, ALoginPageIsNoDeliveryAndTheEventsAreKept) {
  const HttpServer server(loop_, {HttpServer::reply(200, "Content-Type: text/html\r\n", "Log in")});
  deliver_one_event(server.url());
  EXPECT_TRUE(is_told("it answers with a web page"));
  ASSERT_EQ(server.requests.size(), 2);
  EXPECT_EQ(server.requests[0].body(), server.requests[1].body());
  EXPECT_EQ(sinks_->tally().dropped, 0);
}

TEST_F(OtlpDelivery, AnInterimAnswerIsNotTheFinalOne) {
  const HttpServer server(loop_, {"HTTP/1.1 100 Continue\r\n\r\n" + HttpServer::reply(200)});
  deliver_one_event(server.url());
  EXPECT_EQ(server.requests.size(), 1);
  EXPECT_EQ(sinks_->tally().dropped, 0);
}

TEST_F(OtlpDelivery, ARefusalIsToldWithTheServersReasonAndTheSinkCountsAsFailing) {
  const HttpServer plain(loop_, {HttpServer::reply(401, "", "no org id\n")});
  deliver_one_event(plain.url());
  EXPECT_TRUE(is_told("the status 401: no org id;"));
  EXPECT_EQ(sinks_->failing(), std::vector{"otlp:" + plain.url() + "/v1/logs"});
  publish(1);
  ASSERT_TRUE(drains());
  EXPECT_EQ(sinks_->tally().dropped, 1);
  EXPECT_TRUE(sinks_->failing().empty());

  const HttpServer protobuf(loop_,
                            {HttpServer::reply(400, "Content-Type: application/x-protobuf\r\n",
                                               "\x08\x03\x12\x07too old")});
  deliver_one_event(protobuf.url());
  EXPECT_TRUE(is_told("the status 400: too old;"));
}

TEST_F(OtlpDelivery, RedirectsAreFollowedButSecretsStayWithTheirHost) {
  setenv("OTEL_EXPORTER_OTLP_HEADERS", "x-key=secret", 1);
  const HttpServer other(loop_, {});
  const HttpServer first(loop_,
                         {HttpServer::reply(307, "Location: /moved\r\n"),
                          HttpServer::reply(308, "Location: " + other.url("localhost") + "/\r\n")});
  deliver_one_event(first.url());
  ASSERT_EQ(first.requests.size(), 2);
  EXPECT_EQ(first.requests[1].target(), "/moved");
  EXPECT_EQ(first.requests[1]["x-key"], "secret");
  ASSERT_EQ(other.requests.size(), 1);
  EXPECT_EQ(other.requests[0].body(), first.requests[0].body());
  EXPECT_EQ(other.requests[0].count("x-key"), 0);
  EXPECT_EQ(sinks_->tally().dropped, 0);
}

TEST_F(OtlpDelivery, ARedirectToALoginIsARefusalThatSaysWhereItLeads) {
  const HttpServer server(loop_, {HttpServer::reply(302, "Location: /login?next=secret\r\n")});
  deliver_one_event(server.url());
  EXPECT_TRUE(is_told("a redirect to " + server.url() + "/login;"));
  EXPECT_EQ(sinks_->tally().dropped, 1);
}

TEST_F(OtlpDelivery, AProxyIsUsed) {
  const HttpServer proxy(loop_, {});
  setenv("HTTP_PROXY", proxy.url().c_str(), 1);
  deliver_one_event("http://collector.invalid:4318");
  ASSERT_EQ(proxy.requests.size(), 1);
  EXPECT_EQ(proxy.requests[0].target(), "http://collector.invalid:4318/v1/logs");
}

TEST_F(OtlpDelivery, OneConnectionServesManyBatches) {
  const HttpServer server(loop_, {});
  deliver_one_event(server.url());
  publish(1);
  ASSERT_TRUE(drains());
  EXPECT_EQ(server.requests.size(), 2);
  EXPECT_EQ(server.connections(), 1);
}

}  // namespace
}  // namespace lockblame::sink
