#pragma once

#include <cstdint>
#include <memory>
#include <string_view>

struct sqlite3;
struct sqlite3_stmt;

namespace lockblame::scratch {

// The methods of Statement and Database throw std::runtime_error if the temporary folder is missing
// or full.
class Statement {
 public:
  // Runs the statement with these values for its `?` parameters. Returns whether it changed a row.
  bool run(const auto&... values) {
    start(values...);
    next();
    return changed();
  }

  // Binds the values, after which next() steps through the rows. Strings are not copied, so they
  // must stay alive until the last step.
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

// An SQLite database for data that grows with the number of events. Past a megabyte it moves to a
// temporary file, which has no name and disappears when the process ends. If the temporary folder
// hangs, the database stays in memory.
class Database {
 public:
  explicit Database(const char* tables);

  void execute(const char* statements) const;
  [[nodiscard]] Statement prepare(const char* statement) const;

 private:
  std::unique_ptr<sqlite3, int (*)(sqlite3*)> database_;
};

}  // namespace lockblame::scratch
