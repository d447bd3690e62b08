// Date patterns as Spark 2 read them, which `spark.sql.legacy.timeParserPolicy=LEGACY` brings back.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "types/time_zone.h"

namespace iskra::inline types {

/// Java's SimpleDateFormat for the United States. Spark's calendar before 1583 is the Julian one, which is refused.
class LegacyPattern {
 public:
  /// Throws for a letter that means nothing.
  LegacyPattern(std::string_view letters, std::shared_ptr<const TimeZone> zone);

  [[nodiscard]] std::string format(Timestamp time) const;
  /// Numbers may have any width, and text after the pattern is ignored.
  [[nodiscard]] std::optional<Timestamp> parse(std::string_view text) const;
  [[nodiscard]] const std::string& letters() const { return letters_; }

 private:
  struct Piece {
    char letter;
    /// 0 where the letter stands for itself.
    std::size_t count;

    [[nodiscard]] bool is_number() const;
  };

  std::string letters_;
  std::vector<Piece> pieces_;
  std::shared_ptr<const TimeZone> zone_;
};

}  // namespace iskra::inline types
