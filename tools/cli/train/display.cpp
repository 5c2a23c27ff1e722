#include "train/display.hpp"

#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>

#include "base/console.hpp"

namespace tenon::cli {
namespace {

constexpr double redraw_ms = 100;
constexpr size_t widest_bar = 30;

std::string duration_text(double ms) {
  const int64_t seconds = std::llround(std::min(ms / 1000, 1e12));
  if (seconds < 60) return concat(seconds, " s");
  if (seconds < 3600) return concat(seconds / 60, " min ", seconds % 60, " s");
  return concat(seconds / 3600, " h ", seconds / 60 % 60, " min");
}

size_t terminal_width() {
  winsize size{};
  return ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col > 0 ? size.ws_col : 80;
}

/// Truncates to the terminal's width, because a wrapped line cannot be redrawn.
void show_bar(const std::string& before, size_t done, size_t count, const std::string& after) {
  const size_t width = terminal_width() - 1;
  const size_t room =
      std::min(widest_bar, width - std::min(width, before.size() + after.size() + 4));
  std::string bar(room * done / count, '=');
  bar.resize(room, ' ');
  show_progress(concat(before, " [", bar, "] ", after).substr(0, width));
}

}  // namespace

std::string tally_text(const Tally& tally) {
  const std::optional<double> accuracy = tally.accuracy();
  const double loss = tally.mean_loss();
  return concat("loss ",
                loss >= 0.001 && loss < 1e5 ? with_decimals(loss, 4) : with_digits(loss, 3),
                accuracy ? concat(", accuracy ", with_decimals(100 * *accuracy, 2), '%') : "");
}

Display::Display(uint64_t epochs, bool is_json)
    : epochs_(epochs), is_json_(is_json), is_terminal_(isatty(STDERR_FILENO) != 0) {}

Display::~Display() { show_progress(""); }

bool Display::is_due() {
  if (!is_terminal_ || clock_.milliseconds() < next_ms_) return false;
  next_ms_ = clock_.milliseconds() + redraw_ms;
  return true;
}

std::string Display::epoch_text(uint64_t number) const {
  const std::string total = concat(epochs_);
  const std::string own = concat(number);
  return concat("epoch ", std::string(total.size() - own.size(), ' '), own, '/', total);
}

void Display::stepped(const History& history, size_t samples) {
  trained_ += samples;
  if (!is_due()) return;
  const uint64_t left = (epochs_ - history.epoch) * history.sampling.samples - history.sample;
  const double left_ms =
      clock_.milliseconds() / static_cast<double>(trained_) * static_cast<double>(left);
  show_bar(epoch_text(history.epoch + 1), history.sample, history.sampling.samples,
           concat(tally_text(history.running), ", ", duration_text(left_ms), " left"));
}

void Display::evaluating(size_t done, size_t count) {
  if (is_due()) show_bar("evaluating", done, count, concat(done, '/', count));
}

void Display::epoch_ended(const EpochResult& result) {
  const double now_ms = clock_.milliseconds();
  const double ms = now_ms - std::exchange(epoch_start_ms_, now_ms);
  if (is_json_) return;
  show_progress("");
  const std::string validation =
      result.validation.samples > 0 ? "; validation " + tally_text(result.validation) : "";
  // Keep training if standard output is closed. Printing the final report will report the error.
  static_cast<void>(print_result(
      concat(epoch_text(result.number), ": ", tally_text(result.training), validation, " (",
             ms < 10'000 ? with_decimals(ms / 1000, 1) + " s" : duration_text(ms), ")\n")));
}

}  // namespace tenon::cli
