// The CUB peer's side of docs/reference/peers.md: requests on standard input, replies on
// standard output.
#include "timer.cuh"

#include <iomanip>
#include <iostream>
#include <memory>
#include <sstream>

namespace {

constexpr uint64_t MAX_SAMPLES = 256;
constexpr int MICROSECOND_DECIMALS = 3;

Job make_job(const std::string &problem, Device &device, const Options &options) {
    const std::map<std::string, decltype(&make_bin)> makers{
        {"bin", make_bin},       {"bin-boxes", make_bin_boxes}, {"density", make_density},
        {"filter", make_filter}, {"sort", make_sort},           {"splat", make_splat}};
    if (makers.count(problem) == 0) {
        throw Unsupported("the CUB peer does not do '" + problem + "'");
    }
    return makers.at(problem)(device, options);
}

void put(const Device &device, const std::string &name, const std::string &size) {
    const Buffer &buffer = device.find(name);
    if (buffer.role != Role::input) {
        throw std::runtime_error(name + " is not an input");
    }
    if (parse_number("the size", size, UINT64_MAX) != buffer.bytes) {
        throw std::runtime_error(name + " has " + std::to_string(buffer.bytes) + " bytes, not " +
                                 size);
    }
    const std::unique_ptr<char[]> payload(new char[buffer.bytes]);
    if (!std::cin.read(payload.get(), static_cast<std::streamsize>(buffer.bytes))) {
        throw std::runtime_error("the input ended inside the bytes of " + name);
    }
    device.upload(buffer, payload.get());
    std::cout << "ok\n";
}

void get(const Device &device, const std::string &name, const std::string &size) {
    const Buffer &buffer = device.find(name);
    const size_t bytes = parse_number("the size of " + name, size, buffer.bytes);
    const std::unique_ptr<char[]> payload(new char[bytes]);
    device.download(buffer, payload.get(), bytes);
    std::cout << "ok\n";
    std::cout.write(payload.get(), static_cast<std::streamsize>(bytes));
}

void sample(const Timer &timer, const std::string &count, const std::string &cache) {
    if (cache != "cold" && cache != "hot") {
        throw std::runtime_error("the cache must be cold or hot, not '" + cache + "'");
    }
    const std::vector<double> times =
        timer.sample(parse_number("the count", count, MAX_SAMPLES), cache == "cold");
    std::cout << "ok" << std::fixed << std::setprecision(MICROSECOND_DECIMALS);
    for (const double time : times) {
        std::cout << ' ' << time;
    }
    std::cout << '\n';
}

void answer(const std::string &request, const Device &device, const Timer &timer) {
    std::string verb;
    std::string first;
    std::string second;
    std::istringstream(request) >> verb >> first >> second;
    if (verb == "put") {
        put(device, first, second);
    } else if (verb == "get") {
        get(device, first, second);
    } else if (verb == "poison") {
        device.poison(static_cast<uint32_t>(parse_number("the word", first, UINT32_MAX)));
        std::cout << "ok\n";
    } else if (verb == "run") {
        timer.run();
        std::cout << "ok\n";
    } else if (verb == "sample") {
        sample(timer, first, second);
    } else {
        throw std::runtime_error("unknown request '" + verb + "'");
    }
}

} // namespace

int main(int argc, char **argv) {
    std::ios::sync_with_stdio(false);
    bool started = false;
    try {
        if (argc < 2) {
            throw std::runtime_error("usage: tilesweep-cub PROBLEM KEY=VALUE...");
        }
        const Options options(argv + 2, argv + argc);
        Device device(options.text("device"));
        const Timer timer(device, make_job(argv[1], device, options), options);
        std::cout << "ok " << device.scratch_bytes() << std::endl;
        started = true;

        for (std::string request; std::getline(std::cin, request);) {
            answer(request, device, timer);
            std::cout.flush();
        }
        return 0;
    } catch (const std::exception &failure) {
        // An error ends the conversation: unread payload bytes would be taken for requests.
        const bool declined = !started && dynamic_cast<const Unsupported *>(&failure) != nullptr;
        std::cout << (declined ? "unsupported " : "error ") << failure.what() << std::endl;
        return declined ? 0 : 1;
    }
}
