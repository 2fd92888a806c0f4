#pragma once

#include <cstdint>
#include <memory>
#include <string_view>

struct sqlite3;
struct sqlite3_stmt;

namespace lockblame::scratch {

// These throw std::runtime_error if the temporary folder is missing or full.
class Statement {
 public:
  // Runs it with these values for its question marks. Returns whether it changed a row.
  bool run(const auto&... values) {
    start(values...);
    next();
    return changed();
  }

  // After this, next() steps through the rows. Texts must outlive those steps.
  Statement& start(const auto&... values) {
    reset();
    [[maybe_unused]] int place = 0;
    (bind(++place, values), ...);
    return *this;
  }

  bool next();
  [[nodiscard]] std::int64_t number(int column) const;
  [[nodiscard]] std::string_view text(int column) const;

 private:
  friend class Database;
  explicit Statement(sqlite3_stmt* statement);

  void reset();
  void bind(int place, std::int64_t number);
  void bind(int place, std::string_view text);
  [[nodiscard]] bool changed() const;

  std::unique_ptr<sqlite3_stmt, int (*)(sqlite3_stmt*)> statement_;
};

// Room for what grows with the number of events. Past a megabyte it moves to a temporary file,
// which has no name and goes with the process. If the temporary folder hangs, it stays in memory.
class Database {
 public:
  explicit Database(const char* tables);

  void execute(const char* statements) const;
  [[nodiscard]] Statement prepare(const char* statement) const;

 private:
  std::unique_ptr<sqlite3, int (*)(sqlite3*)> database_;
};

}  // namespace lockblame::scratch
