// The KEY=VALUE words of the command line, and the numbers in them and in requests.
#pragma once

#include <cstdint>
#include <initializer_list>
#include <map>
#include <string>

// Reads a decimal number from 0 to `limit`, or throws an error that names `what`.
uint64_t parse_number(const std::string &what, const std::string &text, uint64_t limit);

// Keys that nobody asks for are ignored. A missing or malformed value throws.
class Options {
  public:
    Options(char **first, char **last);

    const std::string &text(const std::string &key) const;
    uint64_t number(const std::string &key, uint64_t limit) const;

    // A number of features or tiles. Unsupported if it is beyond signed 32-bit offsets.
    uint32_t count(const std::string &key) const;

    bool has(const std::string &key) const;

    // One of `choices`; the first if the key is absent.
    std::string choice(const std::string &key, std::initializer_list<const char *> choices) const;

  private:
    std::map<std::string, std::string> values;
};
