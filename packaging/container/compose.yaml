# docker load -i build/lockblame-image.tar && docker compose up -d && docker compose logs -f
services:
  lockblame:
    image: localhost/lockblame:0.2.0
    command: [run, --host-root=/host, --output=stdout, --output=unix-listen]
    restart: unless-stopped
    uts: host  # for the host's name in events
    network_mode: none
    read_only: true
    mem_limit: 512m
    cap_drop: [ALL]
    cap_add: [BPF, PERFMON, SYSLOG]  # Docker 20.10 knows only [SYS_ADMIN, SYSLOG]
    security_opt: ["no-new-privileges:true", "label=disable"]  # SELinux gives containers no bpf
    userns_mode: host
    oom_score_adj: -900
    ulimits: {memlock: -1}  # so that its code stays in memory when the disk hangs
    tmpfs: [/run/lockblame]  # for `docker compose exec lockblame lockblame top`
    volumes:
      - /sys/fs/cgroup:/host/sys/fs/cgroup:ro
      # Under userns-remap, make both of these /var/lib/docker/UID.GID/containers.
      - /var/lib/docker/containers:/host/var/lib/docker/containers:ro
