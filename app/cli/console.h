#pragma once

#include <chrono>
#include <span>
#include <string>
#include <vector>

#include "app/commands/job.h"
#include "app/commands/json.h"
#include "core/base/task.h"

namespace lowerdeck::cli {

// Results go to standard output; progress, notes and errors to standard error. Ctrl-C cancels the
// task, and a second one ends the program. Control characters are spelled out.
class Console {
 public:
  explicit Console(int threads);
  Console(const Console&) = delete;
  Console& operator=(const Console&) = delete;

  const Task& task() const { return task_; }

  Result<void> print(std::string_view text);
  // An object, which gets the notes so far as "notes".
  Result<void> printJson(Json json);
  // A note that was shown before is left out.
  void notes(std::span<const std::string> texts);
  NoteSink noteSink() { return std::bind_front(&Console::notes, this); }
  void error(std::string_view message);

 private:
  void showProgress(std::string_view stage, int64_t done, int64_t total);
  void clearProgress();

  Task task_;
  bool terminal_;
  bool progressShown_ = false;
  std::chrono::steady_clock::time_point lastProgress_ = std::chrono::steady_clock::now();
  std::vector<std::string> shownNotes_;
};

}  // namespace lowerdeck::cli
