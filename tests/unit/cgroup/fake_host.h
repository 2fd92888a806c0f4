#pragma once

#include <sys/stat.h>

#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <string>

#include "cgroup/identity.h"
#include "cgroup/namer.h"

namespace lockblame::cgroup {

inline const std::string kA(64, 'a');
inline const std::string kB(64, 'b');
inline const std::string kC(64, 'c');
inline const std::string kUid = "870c6d26-b514-4ad0-9eff-bf4b7ba5fb33";
inline const std::string kPod = "/kubepods/burstable/pod" + kUid;
inline const std::string kAlice = "/user.slice/user-1207.slice/user@1207.service";

inline std::string docker_scope(const std::string& id) {
  return "/system.slice/docker-" + id + ".scope";
}

inline std::string docker_file(const std::string& id) {
  return "var/lib/docker/containers/" + id + "/config.v2.json";
}

// A temporary folder laid out like a host's root.
class FakeHost {
 public:
  FakeHost() {
    std::string pattern = std::filesystem::temp_directory_path() / "lockblame-XXXXXX";
    sources.host_root = mkdtemp(pattern.data());
    std::filesystem::create_directories(tree());
  }
  FakeHost(const FakeHost&) = delete;
  ~FakeHost() { std::filesystem::remove_all(sources.host_root); }

  std::filesystem::path tree() const { return sources.host_root / "sys/fs/cgroup"; }

  // The full path of a file below the fake root. This also creates the folders that lead to it.
  std::filesystem::path at(const std::string& path) const {
    std::filesystem::create_directories((sources.host_root / path).parent_path());
    return sources.host_root / path;
  }

  void write(const std::string& path, const std::string& text) const {
    std::ofstream(at(path)) << text;
  }

  Id make_cgroup(const std::string& path) const {
    const std::string folder = tree().native() + path;
    std::filesystem::create_directories(folder);
    struct stat info{};
    stat(folder.c_str(), &info);
    return info.st_ino;
  }

  void add_docker(const std::string& id, const std::string& name) const {
    write(docker_file(id), R"({"Name":"/)" + name + R"(","Config":{"Image":"shop/web:3"}})");
  }

  void add_podman(const std::string& storage, const std::string& id,
                  const std::string& name) const {
    write(storage + "/overlay-containers/containers.json",
          R"([{"id":")" + id + R"(","names":[")" + name + R"("]}])");
  }

  // A container of the pod prod/api-0, under containerd.
  void add_cri(const std::string& id, const std::string& name) const {
    write("run/containerd/io.containerd.runtime.v2.task/k8s.io/" + id + "/config.json",
          R"({"annotations":{"io.kubernetes.cri.sandbox-namespace":"prod",
              "io.kubernetes.cri.sandbox-name":"api-0","io.kubernetes.cri.image-name":"api:2",
              "io.kubernetes.cri.container-name":")" +
              name + R"("}})");
  }

  Naming naming(const std::string& path) const { return Namer(sources).name(path); }
  Identity identify(const std::string& path) const { return naming(path).identity; }

  Sources sources;
};

}  // namespace lockblame::cgroup
