#include "app/cli/console.h"

#include <algorithm>
#include <csignal>
#include <iostream>

#include "core/base/system.h"
#include "core/base/text.h"

namespace lowerdeck::cli {
namespace {

using namespace std::chrono_literals;

constexpr std::string_view kEraseLine = "\r\x1b[K";

std::stop_source interruption;

// No callback is ever registered with the token, so requesting a stop only sets an atomic flag.
void interrupt(int signal) {
  std::signal(signal, SIG_DFL);
  interruption.request_stop();
}

}  // namespace

Console::Console(int threads)
    : task_{interruption.get_token(), std::bind_front(&Console::showProgress, this), threads},
      terminal_(os::isTerminal(stderr)) {
  for (const int signal : {SIGINT, SIGTERM}) std::signal(signal, interrupt);
}

Result<void> Console::print(std::string_view text) {
  clearProgress();
  if (!(std::cout << printableText(text, "\n") << std::flush))
    return fail("cannot write to standard output.");
  return {};
}

Result<void> Console::printJson(Json json) {
  json["notes"] = shownNotes_;
  return print(jsonText(json) + "\n");
}

void Console::notes(std::span<const std::string> texts) {
  clearProgress();
  for (const std::string& text : texts) {
    if (std::ranges::count(shownNotes_, text) > 0) continue;
    std::cerr << "note: " << printableText(shownNotes_.emplace_back(text)) << '\n';
  }
}

void Console::error(std::string_view message) {
  clearProgress();
  std::cerr << "error: " << printableText(message, "\n") << '\n';
}

// A terminal gets one line that is redrawn, and a log a new line now and then.
void Console::showProgress(std::string_view stage, int64_t done, int64_t total) {
  const auto now = std::chrono::steady_clock::now();
  if (now - lastProgress_ < (terminal_ ? 100ms : 3000ms)) return;
  lastProgress_ = now;
  const std::string text =
      total > 0 ? fmt::format("{}: {} of {}", stage, done, total) : std::string(stage);
  clearProgress();
  std::cerr << printableText(text) << (terminal_ ? "" : "\n");
  progressShown_ = terminal_;
}

void Console::clearProgress() {
  if (std::exchange(progressShown_, false)) std::cerr << kEraseLine;
}

}  // namespace lowerdeck::cli
