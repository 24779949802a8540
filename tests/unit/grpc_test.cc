// The gRPC client, against the servers of tests/services/grpc/servers.py.
#include "base/grpc/client.h"

#include <csignal>
#include <future>
#include <gmock/gmock.h>
#include <memory>
#include <vector>

using std::string;
using testing::HasSubstr;
using testing::StartsWith;

namespace {

string place(const char *name) { return g_getenv(name) ? g_getenv(name) : ""; }
string failed(GrpcStatus status) { return "status " + std::to_string(status) + ": "; }

string describe(GError *error) {
  string text = failed(static_cast<GrpcStatus>(error->code)) + error->message;
  g_error_free(error);
  return text;
}

class Client {
public:
  explicit Client(const string &address, const string &ca_file = "",
                  const char *const *headers = nullptr, unsigned keepalive_ms = 0) {
    GrpcOptions options = {address.c_str(), !ca_file.empty(),
                           ca_file.empty() ? nullptr : ca_file.c_str(), headers, keepalive_ms};
    GError *error = nullptr;
    channel.reset(grpc_channel_new(&options, &error));
    refusal = error ? describe(error) : "";
  }

  // The answer, or the failure.
  string call(const string &method, const string &message = "", unsigned timeout_ms = 90000,
              GCancellable *cancellable = nullptr) const {
    GError *error = nullptr;
    g_autoptr(GByteArray) request = g_byte_array_new();
    g_byte_array_append(request, reinterpret_cast<const guint8 *>(message.data()), message.size());
    g_autoptr(GBytes) answer =
        grpc_call(channel.get(), ("/" + method).c_str(), request, timeout_ms, cancellable, &error);
    if (!answer)
      return describe(error);
    const char *bytes = static_cast<const char *>(g_bytes_get_data(answer, nullptr));
    return {bytes, bytes + g_bytes_get_size(answer)};
  }

  std::future<string> start(const string &method, const string &message,
                            GCancellable *cancellable = nullptr) const {
    return std::async(std::launch::async, [=] { return call(method, message, 0, cancellable); });
  }

  std::unique_ptr<GrpcChannel, void (*)(GrpcChannel *)> channel{nullptr, grpc_channel_free};
  string refusal;
};

TEST(Grpc, CarriesMessagesOfEverySizeOverEveryTransport) {
  const Client clients[] = {Client(place("REAL")), Client("unix:" + place("FOLDER") + "/plain"),
                            Client(place("SECURE"), place("FOLDER") + "/server.pem")};
  for (const Client &client : clients) {
    for (size_t size : {0, 1, 16379, 16380, 65530, 65531, 20 << 20}) {
      string message(size, '\0');
      for (size_t i = 0; i < size; i += 251)
        message[i] = static_cast<char>(i);
      string answer = client.call("t/echo", message);
      EXPECT_TRUE(answer == message) << size << " " << answer.substr(0, 200);
    }
  }
}

TEST(Grpc, GivesTheServersStatusAndWords) {
  Client client(place("REAL"));
  EXPECT_EQ(client.call("t/refuse", "100% für\nnichts"),
            failed(GRPC_NOT_FOUND) + "100% für\nnichts");
  EXPECT_THAT(client.call("t/absent", string(8 << 20, 'x')),
              StartsWith(failed(GRPC_UNIMPLEMENTED)));
  EXPECT_EQ(client.call("t/echo", "still"), "still");
}

TEST(Grpc, SendsItsHeadersAndTheTimeout) {
  const char *const headers[] = {"authorization", "Bearer k", "x-place", "here", nullptr};
  Client client(place("REAL"), "", headers);
  EXPECT_EQ(client.call("t/header", "authorization"), "Bearer k");
  EXPECT_EQ(client.call("t/header", "x-place"), "here");
  for (unsigned seconds : {1000, 4000000})
    EXPECT_NEAR(std::stod(client.call("t/remaining", "", seconds * 1000)), seconds, 60);
}

TEST(Grpc, ServesManyThreadsOnOneConnection) {
  Client client(place("REAL"));
  std::future<string> slow = client.start("t/wait", "threads");
  string peer = client.call("t/peer");
  std::vector<std::future<void>> threads(32);
  for (size_t i = 0; i < threads.size(); i++)
    threads[i] = std::async(std::launch::async, [&, i] {
      for (size_t round = 0; round < 10; round++) {
        string message(round * 9000 + i, static_cast<char>('A' + i));
        EXPECT_TRUE(client.call("t/echo", message) == message);
      }
      EXPECT_EQ(client.call("t/peer"), peer);
    });
  threads.clear();
  client.call("t/tell", "threads");
  EXPECT_EQ(slow.get(), "yes");
}

TEST(Grpc, CancelsOneCallAtBothEnds) {
  Client client(place("REAL"));
  g_autoptr(GCancellable) cancellable = g_cancellable_new();
  string peer = client.call("t/peer");
  std::future<string> hanging = client.start("t/hang", "a", cancellable);
  EXPECT_EQ(client.call("t/wait", "a began"), "yes");
  g_cancellable_cancel(cancellable);
  EXPECT_THAT(hanging.get(), StartsWith(failed(GRPC_CANCELLED)));
  EXPECT_EQ(client.call("t/wait", "a ended"), "yes");
  EXPECT_THAT(client.call("t/echo", "", 0, cancellable), StartsWith(failed(GRPC_CANCELLED)));
  EXPECT_EQ(client.call("t/peer"), peer);
}

TEST(Grpc, GivesUpAtTheDeadlineEvenWhileSending) {
  Client client(place("FAULTY"));
  for (size_t size : {0, 1 << 20})
    EXPECT_THAT(client.call("silent", string(size, 'x'), 100),
                StartsWith(failed(GRPC_DEADLINE_EXCEEDED)));
}

TEST(Grpc, DrainsAStreamLargerThanItsWindow) {
  Client client(place("REAL"));
  ASSERT_TRUE(grpc_drain(client.channel.get(), "/t/flood", nullptr));
  EXPECT_EQ(Client(place("REAL")).call("t/wait", "flooded"), "yes");
}

TEST(Grpc, MovesOnAfterGoawayWhileOpenCallsFinish) {
  Client client(place("AGEING"));
  std::future<string> slow = client.start("t/hang", "b");
  EXPECT_EQ(client.call("t/wait", "b began"), "yes");
  string last = client.call("t/peer");
  for (int moves = 0; moves < 3 && !HasFailure();) {
    string peer = client.call("t/peer");
    EXPECT_THAT(peer, StartsWith("ipv"));
    moves += peer != std::exchange(last, peer);
  }
  client.call("t/tell", "b go");
  EXPECT_EQ(slow.get(), "yes");
}

TEST(Grpc, RepeatsOnlyWhatTheServerNeverBegan) {
  Client client(place("FAULTY"));
  EXPECT_EQ(client.call("refused_once"), "2");
  EXPECT_EQ(client.call("disowned_once"), "2");
  EXPECT_THAT(client.call("refused_always"), StartsWith(failed(GRPC_UNAVAILABLE)));
  EXPECT_THAT(client.call("dropped_once"),
              StartsWith(failed(GRPC_UNAVAILABLE) + "lost the connection to " + place("FAULTY")));
  EXPECT_EQ(client.call("dropped_once"), "2") << "it dials again";
}

TEST(Grpc, DialsAgainOnceAPingGoesUnanswered) {
  Client client(place("FAULTY"), "", nullptr, 2000);
  EXPECT_THAT(client.call("frozen_once"), HasSubstr("does not answer a ping"));
  EXPECT_EQ(client.call("frozen_once"), "2");
}

TEST(Grpc, KeepsAConnectionWhosePingsAreAnswered) {
  Client client(place("FAULTY"), "", nullptr, 2000);
  EXPECT_THAT(client.call("silent", "", 4000), StartsWith(failed(GRPC_DEADLINE_EXCEEDED)));
}

TEST(Grpc, RefusesBrokenAnswers) {
  Client client(place("FAULTY"));
  for (const char *method : {"short", "twice", "empty", "compressed", "reset"})
    EXPECT_THAT(client.call(method), StartsWith(failed(GRPC_INTERNAL))) << method;
  EXPECT_THAT(client.call("unfinished"), StartsWith(failed(GRPC_UNKNOWN)));
  EXPECT_EQ(client.call("garbled"), failed(GRPC_UNKNOWN) + "50% %ff");
  EXPECT_THAT(client.call("proxy"), StartsWith(failed(GRPC_UNAVAILABLE)));
}

TEST(Grpc, SaysWhyItCannotConnect) {
  string trusted = place("FOLDER") + "/server.pem";
  string cannot = failed(GRPC_UNAVAILABLE) + "cannot connect to ";
  EXPECT_THAT(Client(place("NOBODY")).call("t/echo"), StartsWith(cannot + place("NOBODY")));
  EXPECT_FALSE(grpc_drain(Client(place("NOBODY")).channel.get(), "/t/flood", nullptr));
  EXPECT_THAT(Client(place("HTTP1")).call("t/echo"), HasSubstr("does not speak gRPC"));
  EXPECT_THAT(Client(place("SECURE")).call("t/echo"), StartsWith(failed(GRPC_UNAVAILABLE)));
  EXPECT_THAT(Client(place("REAL"), trusted).call("t/echo"), StartsWith(cannot));
  EXPECT_EQ(Client(place("SECURE"), trusted).call("t/echo", "x"), "x");
  EXPECT_THAT(Client(place("SECURE"), place("FOLDER") + "/other.pem").call("t/echo"),
              HasSubstr("certificate"))
      << "though another channel has just accepted it";
  EXPECT_THAT(Client("unix:" + place("FOLDER") + "/secure", trusted).call("t/echo"),
              HasSubstr("certificate"))
      << "it is not for the name localhost";
}

TEST(Grpc, RefusesBadOptions) {
  for (const string &address :
       std::vector<string>{"", "host", ":1", "host:0", "host:99999", "http://host:1",
                           "unix:", "unix:" + string(200, 'x')})
    EXPECT_THAT(Client(address).refusal, StartsWith(failed(GRPC_INVALID_ARGUMENT))) << address;
  for (const char *file : {"/absent.pem", "/server.key"})
    EXPECT_THAT(Client(place("SECURE"), place("FOLDER") + file).refusal, HasSubstr("CA file"));
  const char *const split[] = {"authorization", "secret\r\nx: y", nullptr};
  const char *const pseudo[] = {":path", "/", nullptr};
  EXPECT_THAT(Client(place("REAL"), "", split).refusal,
              testing::AllOf(HasSubstr("authorization"), testing::Not(HasSubstr("secret"))));
  EXPECT_THAT(Client(place("REAL"), "", pseudo).refusal, HasSubstr("header's name"));
}

TEST(Grpc, LeavesSigpipeAsItWas) {
  struct sigaction action = {};
  EXPECT_EQ(Client(place("REAL")).call("t/echo", "x"), "x");
  sigaction(SIGPIPE, nullptr, &action);
  EXPECT_EQ(action.sa_handler, SIG_DFL);
}

} // namespace
