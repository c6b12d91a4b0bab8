#include "frontend/data/matrix_market.h"

#include <fmt/format.h>

#include <algorithm>
#include <initializer_list>
#include <numeric>
#include <optional>
#include <vector>

#include "frontend/data/cell.h"
#include "frontend/data/digits.h"
#include "frontend/data/text.h"
#include "support/error.h"
#include "support/parallel.h"

// The format is that of Boisvert, Pozo and Remington, NISTIR 5935.
namespace qlathe::frontend::data {
namespace {

/// The words of a part of a file, a line at a time.
class WordReader {
 public:
  WordReader(std::string_view file, const std::string& name)
      : file_(file), name_(&name), rest_(file) {}

  std::string_view rest() const { return rest_; }
  /// A reader of another part of the same file.
  WordReader over(std::string_view part) const {
    WordReader other = *this;
    other.rest_ = part;
    return other;
  }

  /// Moves to the next line that is not blank. False if there is none.
  bool next_line() {
    while (!rest_.empty()) {
      line_ = take_line(rest_);
      start_ = end_ = line_.data();
      if (starts_with_digit() || !trimmed(line_).empty()) return true;
    }
    return false;
  }
  /// Passes over comments too.
  bool next_data_line() {
    while (next_line()) {
      if (starts_with_digit() || !trimmed(line_).starts_with('%')) return true;
    }
    return false;
  }

  /// Empty at the end of the line.
  std::string_view word() {
    skip_blanks();
    end_ = std::find_if(start_, line_end(), is_blank);
    return {start_, end_};
  }
  std::size_t whole(std::string_view role, std::size_t least, std::size_t most,
                    const char* remedy) {
    skip_blanks();
    std::uint64_t value = 0;
    const char* const end = scan_whole(start_, file_end(), value);
    if (end != nullptr && value >= least && value <= most && ends_word(end)) return value;
    word();
    expected(fmt::format("{} from {} to {}", role, least, most), remedy);
  }
  double real() {
    skip_blanks();
    double value = 0;
    if (const char* end = scan_real(start_, file_end(), value); end && ends_word(end)) return value;
    if (const std::optional<double> unusual = parse_real(word())) return *unusual;
    expected("a number", "write it as 1.5e-3 is, and check the field in the first line");
  }
  void end_line() {
    if (end_ == line_end() || word().empty()) return;
    expected("the end of the line", "check the form and the field in the first line");
  }

  /// Points at the last word.
  [[noreturn]] void fail(const std::string& cause, const std::string& remedy) const {
    const std::size_t above =
        std::ranges::count(file_.substr(0, line_.data() - file_.data()), '\n');
    const std::size_t before = count_characters(line_.substr(0, start_ - line_.data()));
    throw InputError(cause, remedy,
                     Place{*name_, above + 1, before + 1, std::string(first_line(line_))});
  }
  [[noreturn]] void fail_file(const std::string& cause, const std::string& remedy) const {
    throw InputError(cause, remedy, Place{*name_});
  }
  [[noreturn]] void expected(std::string_view wanted, const std::string& remedy) const {
    fail(fmt::format("expected {}, but found {}", wanted,
                     start_ == end_ ? "the end of the line" : quote({start_, end_})),
         remedy);
  }

 private:
  const char* file_end() const { return file_.data() + file_.size(); }
  const char* line_end() const { return line_.data() + line_.size(); }
  bool starts_with_digit() const { return !line_.empty() && line_[0] >= '0' && line_[0] <= '9'; }
  void skip_blanks() {
    while (end_ != line_end() && is_blank(*end_)) ++end_;
    start_ = end_;
  }
  /// Takes the word if it ends there.
  bool ends_word(const char* end) {
    if (end != line_end() && !is_blank(*end)) return false;
    end_ = end;
    return true;
  }

  std::string_view file_;
  const std::string* name_;
  std::string_view rest_;
  std::string_view line_;
  const char* start_ = nullptr;
  const char* end_ = nullptr;
};

enum class Symmetry : std::uint8_t { General, Symmetric, Skew, Hermitian };

/// What the lines above the entries say.
struct MarketHeader {
  bool coordinates = false;
  bool pattern = false;
  bool complex = false;
  Symmetry symmetry = Symmetry::General;
  std::size_t rows = 0;
  std::size_t cols = 0;
  std::size_t count = 0;  ///< Of the entries that are listed.

  /// An array is listed by columns, and only its lower triangle if it has a symmetry.
  std::size_t first_listed_row(std::size_t column) const {
    if (symmetry == Symmetry::General) return 0;
    return symmetry == Symmetry::Skew ? column + 1 : column;
  }
  /// The entry across the diagonal.
  numerics::Complex image(numerics::Complex value) const {
    if (symmetry == Symmetry::Skew) return numerics::Complex() - value;
    return symmetry == Symmetry::Hermitian && value.imag() != 0 ? std::conj(value) : value;
  }
};

void read_banner(WordReader& words, MarketHeader& header) {
  const auto choice = [&](std::initializer_list<std::string_view> known) {
    const auto* found = std::ranges::find(known, lower_case(words.word()));
    if (found != known.end()) return found - known.begin();
    words.expected(fmt::to_string(fmt::join(known, " or ")),
                   "start with a line such as: %%MatrixMarket matrix coordinate real general");
  };
  words.next_line();
  words.word();
  choice({"matrix"});
  header.coordinates = choice({"array", "coordinate"}) == 1;
  const auto field = choice({"pattern", "complex", "real", "double", "integer"});
  header.pattern = field == 0;
  header.complex = field == 1;
  if (header.pattern && !header.coordinates) {
    words.fail("an array cannot be a pattern", "write coordinate in place of array");
  }
  header.symmetry =
      static_cast<Symmetry>(choice({"general", "symmetric", "skew-symmetric", "hermitian"}));
}

/// `most` bounds the entries of the coordinate form, with both triangles.
MarketHeader read_header(WordReader& words, std::size_t most) {
  constexpr const char* kRemedy =
      "after the comments come the numbers of rows, of columns and, for coordinates, of entries";
  MarketHeader header;
  read_banner(words, header);
  if (!words.next_data_line()) words.fail_file("the file has no sizes", kRemedy);
  const std::size_t rows = header.rows =
      words.whole("a number of rows", 1, kMaxSparseSide, kRemedy);
  header.cols = words.whole("a number of columns", 1, kMaxSparseSide, kRemedy);
  const bool general = header.symmetry == Symmetry::General;
  if (!general && rows != header.cols) {
    words.fail("a matrix with a symmetry must be square", "write general in the first line");
  }
  if (header.coordinates) {
    header.count = words.whole("a number of entries", 0, general ? most : most / 2, kRemedy);
  } else if (general) {
    header.count = rows * header.cols;
  } else {
    header.count = rows * (header.symmetry == Symmetry::Skew ? rows - 1 : rows + 1) / 2;
  }
  words.end_line();
  return header;
}

/// Reads the entries in one part of a file.
class EntryReader {
 public:
  /// `first` entries come before this part. `below` is the side of the diagonal that they are on.
  EntryReader(const MarketHeader& header, WordReader words, std::size_t first,
              std::optional<bool> below = {})
      : header_(header), words_(words), index_(first), below_(below) {
    if (header.coordinates || first >= header.count) return;
    if (header.symmetry == Symmetry::General) {
      column_ = first / header.rows;
      first %= header.rows;
    }
    for (; header.first_listed_row(column_) + first >= header.rows; ++column_) {
      first -= header.rows - header.first_listed_row(column_);
    }
    row_ = header.first_listed_row(column_) + first;
  }

  /// Calls `store(index, row, column, value)` for each entry.
  template <typename Store>
  void read(const Store& store) {
    for (; words_.next_data_line(); ++index_) {
      if (index_ >= header_.count) {
        words_.fail(fmt::format("the file goes on after its {} entries", header_.count),
                    "correct the line of sizes");
      }
      if (header_.coordinates) {
        constexpr const char* kRemedy = "positions count from 1, up to the sizes given above";
        row_ = words_.whole("a row", 1, header_.rows, kRemedy) - 1;
        column_ = words_.whole("a column", 1, header_.cols, kRemedy) - 1;
      }
      numerics::Complex value = header_.pattern ? 1 : words_.real();
      if (header_.complex) value.imag(words_.real());
      if (header_.symmetry != Symmetry::General) check_symmetry(value);
      words_.end_line();
      store(index_, row_, column_, value);
      if (++row_ == header_.rows) row_ = header_.first_listed_row(++column_);
    }
  }

  std::size_t index() const { return index_; }
  std::optional<bool> below() const { return below_; }

 private:
  void check_symmetry(numerics::Complex value) {
    constexpr double kDiagonalRounding = 1e-12;
    if (row_ == column_) {
      if (!(std::abs(header_.image(value) - value) > kDiagonalRounding * std::abs(value))) return;
      words_.fail("this diagonal entry breaks the symmetry that the first line states",
                  "correct it, or list every entry and write general");
    }
    if (below_ == (row_ < column_)) {
      words_.fail("the file states a symmetry, but has entries on both sides of the diagonal",
                  "list one triangle, or write general in the first line");
    }
    below_ = row_ > column_;
  }

  const MarketHeader& header_;
  WordReader words_;
  std::size_t index_;
  std::optional<bool> below_;
  std::size_t row_ = 0;
  std::size_t column_ = 0;
};

void require_all_entries(const MarketHeader& header, std::size_t found, const WordReader& words) {
  if (found >= header.count) return;
  words.fail_file(fmt::format("the file ends after {} of its {} entries", found, header.count),
                  "copy it again, or correct the line of sizes");
}

/// The entries are counted first, so that a wrong header costs no memory and threads know where
/// their parts go.
class EntryParts {
 public:
  EntryParts(const MarketHeader& header, const WordReader& words)
      : header_(header),
        words_(words),
        parts_(line_chunks(words.rest())),
        first_(parts_.size() + 1) {
    for_each_index(parts_.size(), [&](std::size_t i) {
      std::size_t count = 0;
      for (WordReader part = words.over(parts_[i]); part.next_data_line();) ++count;
      first_[i + 1] = count;
    });
    std::partial_sum(first_.begin(), first_.end(), first_.begin());
    require_all_entries(header, first_.back(), words);
  }

  template <typename Store>
  void read(const Store& store) const {
    const auto read_part = [&](std::size_t i, std::optional<bool> below) {
      EntryReader reader(header_, words_.over(parts_[i]), first_[i], below);
      reader.read(store);
      return reader.below();
    };
    std::vector<std::optional<bool>> sides(parts_.size());
    for_each_index(parts_.size(), [&](std::size_t i) { sides[i] = read_part(i, std::nullopt); });
    std::optional<bool> below;
    for (std::size_t i = 0; i < parts_.size(); ++i) {
      if (!below) below = sides[i];
      if (sides[i] && sides[i] != below) read_part(i, below);  // Throws, with the place.
    }
  }

 private:
  const MarketHeader& header_;
  const WordReader& words_;
  std::vector<std::string_view> parts_;
  std::vector<std::size_t> first_;
};

}  // namespace

bool is_matrix_market(std::string_view text) {
  // A banner that is out of place still counts, or the entries would pass for a table.
  constexpr std::size_t kBytesSearched = 4096;
  return lower_case(text.substr(0, kBytesSearched)).find("%matrixmarket") != std::string::npos;
}

Dataset parse_matrix_market(std::string_view text, const std::string& name) {
  using numerics::Complex;
  WordReader words(text, name);
  const MarketHeader header = read_header(words, kMaxCells);
  Dataset dataset{.shape = {header.rows, header.cols}, .real = !header.complex};
  const bool mirrored = header.symmetry != Symmetry::General;
  const std::size_t cols = header.cols;
  const std::size_t size =
      header.coordinates ? header.count * (mirrored ? 2 : 1) : dense_size(dataset.shape, name);
  const EntryParts entries(header, words);
  dataset.values.resize(size);
  Complex* const values = dataset.values.data();
  if (!header.coordinates) {
    for (std::size_t i = 0; mirrored && i < cols; ++i) values[i * cols + i] = 0;
    entries.read([&](std::size_t, std::size_t row, std::size_t column, Complex value) {
      if (mirrored) values[column * cols + row] = header.image(value);
      values[row * cols + column] = value;
    });
    return dataset;
  }
  std::size_t* const offsets = dataset.offsets.emplace(size).data();
  entries.read([&](std::size_t index, std::size_t row, std::size_t column, Complex value) {
    offsets[index] = row * cols + column;
    values[index] = value;
    if (!mirrored) return;
    offsets[header.count + index] = column * cols + row;
    values[header.count + index] = row == column ? 0 : header.image(value);
  });
  return dataset;
}

void visit_matrix_market(std::string_view text, const std::string& name,
                         const MarketVisitor& visitor) {
  WordReader words(text, name);
  const MarketHeader header = read_header(words, SIZE_MAX);
  visitor.sizes(header.rows, header.cols);
  EntryReader reader(header, words, 0);
  reader.read([&](std::size_t, auto... entry) { visitor.entry(entry...); });
  require_all_entries(header, reader.index(), words);
}

}  // namespace qlathe::frontend::data
