#include <arpa/inet.h>
#include <gmock/gmock.h>

#include <boost/asio/io_context.hpp>

#include "agent/metrics/server.h"

namespace lockblame::agent {
namespace {

using namespace testing;

class Server : public Test {
 protected:
  void TearDown() override {
    for (const int client : clients_) close(client);
  }

  int connect_client() {
    const sockaddr_in address{AF_INET, htons(server_.port()), {htonl(INADDR_LOOPBACK)}};
    const int client = clients_.emplace_back(socket(AF_INET, SOCK_STREAM, 0));
    EXPECT_EQ(connect(client, reinterpret_cast<const sockaddr*>(&address), sizeof address), 0);
    return client;
  }

  // All that the server sends before it closes the connection.
  std::string answer_to(int client) {
    std::string answer;
    char block[4096];
    for (ssize_t count = -1; count != 0;) {
      loop_.run_for(std::chrono::milliseconds(1));
      count = recv(client, block, sizeof block, MSG_DONTWAIT);
      if (count > 0) answer.append(block, count);
      if (count < 0 && errno != EAGAIN) break;
    }
    return answer;
  }

  std::string ask(const std::string& line, const std::string& headers = "") {
    const int client = connect_client();
    const auto request = line + " HTTP/1.1\r\n" + headers + "\r\n";
    send(client, request.data(), request.size(), MSG_NOSIGNAL);
    return answer_to(client);
  }

  bool ready_ = true;
  std::vector<int> clients_;
  boost::asio::io_context loop_;
  MetricsServer server_{loop_, {"127.0.0.1", 0}, {[] { return "up 1\n"; }, [&] { return ready_; }}};
};

TEST_F(Server, ServesItsThreePages) {
  EXPECT_THAT(ask("GET /metrics?a=b"), AllOf(StartsWith("HTTP/1.1 200"), EndsWith("\r\nup 1\n")));
  EXPECT_THAT(ask("HEAD /metrics"), AllOf(HasSubstr("Content-Length: 5"), EndsWith("\r\n\r\n")));
  EXPECT_THAT(ask("GET /readyz"), StartsWith("HTTP/1.1 200"));
  ready_ = false;
  EXPECT_THAT(ask("GET /readyz"), StartsWith("HTTP/1.1 503"));
  EXPECT_THAT(ask("GET /healthz"), StartsWith("HTTP/1.1 200"));
}

TEST_F(Server, RefusesAllElse) {
  EXPECT_THAT(ask("GET /"), StartsWith("HTTP/1.1 404"));
  EXPECT_THAT(ask("POST /metrics", "Content-Length: 5\r\n"), StartsWith("HTTP/1.1 405"));
  EXPECT_THAT(ask("hello"), StartsWith("HTTP/1.1 400"));
  const auto long_header = "X: " + std::string(MetricsServer::kMostHeaderBytes, 'x') + "\r\n";
  EXPECT_THAT(ask("GET /metrics", long_header), StartsWith("HTTP/1.1 400"));
}

TEST_F(Server, IdleClientsGiveWayToANewOne) {
  for (std::size_t i = 0; i < MetricsServer::kMostClients; ++i) connect_client();
  EXPECT_THAT(ask("GET /healthz"), StartsWith("HTTP/1.1 200"));
  char byte = 0;
  EXPECT_EQ(recv(clients_[0], &byte, 1, MSG_DONTWAIT), 0);
}

TEST_F(Server, SaysWhenItsPortIsTaken) {
  EXPECT_THAT([&] { MetricsServer(loop_, {"127.0.0.1", server_.port()}, {}); },
              ThrowsMessage<std::runtime_error>(HasSubstr("Address already in use")));
}

}  // namespace
}  // namespace lockblame::agent
