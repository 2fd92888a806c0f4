#include "output/scratch/database.h"

#include <fmt/format.h>
#include <sqlite3.h>

#include <stdexcept>

#include "output/scratch/temporary_folder.h"

namespace lockblame::scratch {
namespace {

int checked(int result) {
  if (result == SQLITE_OK || result == SQLITE_ROW || result == SQLITE_DONE) return result;
  throw std::runtime_error(
      fmt::format("cannot use a temporary file: {}; set TMPDIR to a folder that has room",
                  sqlite3_errstr(result)));
}

}  // namespace

Statement::Statement(sqlite3_stmt* statement) : statement_(statement, sqlite3_finalize) {}

void Statement::reset() {
  sqlite3_reset(statement_.get());
}

void Statement::bind(int place, std::int64_t number) {
  checked(sqlite3_bind_int64(statement_.get(), place, number));
}

void Statement::bind(int place, std::string_view text) {
  checked(sqlite3_bind_blob64(statement_.get(), place, text.data(), text.size(), SQLITE_STATIC));
}

bool Statement::next() {
  return checked(sqlite3_step(statement_.get())) == SQLITE_ROW;
}

bool Statement::changed() const {
  return sqlite3_changes(sqlite3_db_handle(statement_.get())) > 0;
}

std::int64_t Statement::number(int column) const {
  return sqlite3_column_int64(statement_.get(), column);
}

std::string_view Statement::text(int column) const {
  const auto* bytes = static_cast<const char*>(sqlite3_column_blob(statement_.get(), column));
  return {bytes, static_cast<std::size_t>(sqlite3_column_bytes(statement_.get(), column))};
}

// The data is temporary, and is never rolled back or committed. So everything runs in one
// transaction that never ends, with SQLite's journal switched off.
Database::Database(const char* tables) : database_(nullptr, sqlite3_close_v2) {
  sqlite3* opened = nullptr;
  const bool stays_in_memory = temporary_folder_hangs();
  const int result = sqlite3_open_v2(stays_in_memory ? ":memory:" : "", &opened,
                                     SQLITE_OPEN_READWRITE | SQLITE_OPEN_NOMUTEX, nullptr);
  database_.reset(opened);
  checked(result);
  if (stays_in_memory) execute("PRAGMA temp_store = MEMORY");
  execute("PRAGMA journal_mode = OFF; PRAGMA cache_size = -1024; BEGIN");
  execute(tables);
}

void Database::execute(const char* statements) const {
  checked(sqlite3_exec(database_.get(), statements, nullptr, nullptr, nullptr));
}

Statement Database::prepare(const char* statement) const {
  sqlite3_stmt* prepared = nullptr;
  checked(sqlite3_prepare_v2(database_.get(), statement, -1, &prepared, nullptr));
  return Statement(prepared);
}

}  // namespace lockblame::scratch
