#include "options.cuh"

#include "error.cuh"

#include <charconv>

uint64_t parse_number(const std::string &what, const std::string &text, uint64_t limit) {
    const char *end = text.data() + text.size();
    uint64_t value = 0;
    const auto parsed = std::from_chars(text.data(), end, value);
    if (parsed.ec != std::errc() || parsed.ptr != end || value > limit) {
        throw std::runtime_error(what + " must be a whole number from 0 to " +
                                 std::to_string(limit) + ", not '" + text + "'");
    }
    return value;
}

Options::Options(char **first, char **last) {
    for (; first != last; ++first) {
        const std::string word = *first;
        const size_t equals = word.find('=');
        if (equals == std::string::npos) {
            throw std::runtime_error("expected KEY=VALUE, not '" + word + "'");
        }
        values[word.substr(0, equals)] = word.substr(equals + 1);
    }
}

const std::string &Options::text(const std::string &key) const {
    const auto found = values.find(key);
    if (found == values.end()) {
        throw std::runtime_error(key + "= is missing from the command line");
    }
    return found->second;
}

uint64_t Options::number(const std::string &key, uint64_t limit) const {
    return parse_number(key, text(key), limit);
}

uint32_t Options::count(const std::string &key) const {
    const uint64_t value = number(key, UINT64_MAX);
    if (value > INT32_MAX) {
        throw Unsupported(key + " is too large for 32-bit offsets");
    }
    return static_cast<uint32_t>(value);
}

bool Options::has(const std::string &key) const {
    return values.count(key) != 0;
}

std::string Options::choice(const std::string &key,
                            std::initializer_list<const char *> choices) const {
    if (!has(key)) {
        return *choices.begin();
    }
    std::string known;
    for (const char *name : choices) {
        if (text(key) == name) {
            return name;
        }
        known += std::string(" ") + name;
    }
    throw std::runtime_error("unknown " + key + " '" + text(key) + "'; choose from" + known);
}
