// flags: -cubin -arch=sm_80 -std=c++20
// cuda: 12.8
#include <string>

struct Options {
  static inline const std::string& prefix = "--"; //~ here
};

bool is_option(const std::string& word) { return word.starts_with(Options::prefix); }
