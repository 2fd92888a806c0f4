"""Real servers at light work, on each kernel. Nothing that they wait for is an incident."""
import pytest

from lab import events, kernels
from lab.guest import KERNEL_COMPLAINT
from lab.systemd_guest import IMAGE, SLOW_S, SystemdGuest
from lab.trace import Trace
from runtimes.known_wait import RUN

MINUTES = 10
# A Java server whose worker threads share one `synchronized` block, and are idle between requests.
JAVA_SERVER = """\
import com.sun.net.httpserver.HttpServer;
import java.net.InetSocketAddress;
import java.util.concurrent.Executors;

class Shop {
  public static void main(String[] arguments) throws Exception {
    HttpServer server = HttpServer.create(new InetSocketAddress("127.0.0.1", 8081), 0);
    server.setExecutor(Executors.newFixedThreadPool(8));
    server.createContext("/", request -> {
      synchronized (Shop.class) { request.sendResponseHeaders(204, -1); }
      request.close();
    });
    server.start();
  }
}
"""
# This script starts the servers. Redis gets I/O threads because it parks the idle ones on mutexes
# that its main thread holds, and the agent must not take that for a hang.
START = """
systemctl start postgresql@15-main
echo 'server { listen 127.0.0.1:80; root /var/www/html; }' > /etc/nginx/sites-enabled/default
systemctl start nginx
systemd-run --unit redis-io redis-server --bind 127.0.0.1 --save '' --io-threads 3
javac -d /opt /opt/Shop.java
systemd-run --unit shop java -cp /opt Shop
systemd-run --unit files --setenv HOME=/root caddy file-server --listen 127.0.0.1:8082 --root /etc
runuser -u postgres -- pgbench --initialize
"""
REQUESTS = """
curl -sf http://127.0.0.1:80/index.nginx-debian.html http://127.0.0.1:8081/ \\
    http://127.0.0.1:8082/hostname > /dev/null && redis-cli incr visits > /dev/null
"""
LOADS = {"clients": "while true; do sh /opt/requests.sh; sleep 5; done",
         "pgbench": "runuser -u postgres -- pgbench --client 4 --rate 2 --time 9999",
         "archive": "while true; do tar -cC /etc . | gzip -1 > /dev/null; sleep 60; done"}


@pytest.mark.parametrize("name", kernels.SUPPORTED, ids=lambda name: f"linux{name}")
def test_ten_minutes_of_healthy_servers_have_no_incident(name):
    with SystemdGuest(kernels.fetch(name)) as host:
        host.write("/opt/Shop.java", JAVA_SERVER)
        host.write("/opt/requests.sh", REQUESTS)
        host.use_docker()
        host.run(f"docker {RUN} --detach {IMAGE} sh -c 'while date; do sleep 5; done'", SLOW_S)
        host.run(f"{START}\nuntil sh /opt/requests.sh; do sleep 1; done", SLOW_S)
        for unit, load in LOADS.items():
            host.run(f"systemd-run --unit {unit} sh -ec '{load}'")
        host.run("sync; sleep 30", SLOW_S)
        with Trace(host) as trace:
            host.run(f"sleep {60 * MINUTES}", 120 * MINUTES)
        for unit in LOADS:
            host.run(f"systemctl is-active {unit}")
        assert not KERNEL_COMPLAINT.search(host.console), host.console
        assert trace.rows() or trace.blocking()
        assert [each["message"] for each in trace.incidents()] == []
        assert (trace.status["phase"], trace.status.get("missing", [])) == ("stopped", [])
        causes = events.time_by(trace.blocking(), "cause.kind")
        assert not causes.keys() & {"file-lock", "pipe", "program-lock"}, causes
