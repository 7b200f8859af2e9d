#include "bench/shim.h"

#include <benchmark/benchmark.h>

#include <string>
#include <vector>

namespace {

class Collector final : public benchmark::BenchmarkReporter {
  public:
    explicit Collector(TimedCase *timed) : cases(timed) {}

    bool ReportContext(const Context & /*context*/) override {
        return true;
    }

    void ReportRuns(const std::vector<Run> &runs) override {
        for (const Run &run : runs)
            if (run.run_type == Run::RT_Iteration)
                cases[std::stoul(run.run_name.function_name)].seconds[run.repetition_index] =
                    run.real_accumulated_time;
    }

  private:
    TimedCase *cases;
};

// Flags outrank the BENCHMARK_* variables of the environment.
void configure() {
    static std::string flags[] = {"mathaudit", "--benchmark_enable_random_interleaving=true",
                                  "--benchmark_filter=all", "--benchmark_list_tests=false",
                                  "--benchmark_out="};
    static std::vector<char *> arguments; // Google Benchmark keeps the first
    arguments.clear();
    for (std::string &flag : flags)
        arguments.push_back(flag.data());
    int count = static_cast<int>(arguments.size());
    benchmark::Initialize(&count, arguments.data());
}

} // namespace

void shim_time_cases(TimedCase *cases, size_t count) {
    configure();
    for (size_t i = 0; i < count; i++) {
        auto body = [timed = &cases[i]](benchmark::State &state) {
            while (state.KeepRunning())
                state.SetIterationTime(timed->run(timed->context));
        };
        benchmark::RegisterBenchmark(std::to_string(i).c_str(), body)
            ->UseManualTime()
            ->Iterations(1)
            ->Repetitions(TIMED_REPETITIONS)
            ->ReportAggregatesOnly(false);
    }
    Collector collector(cases);
    benchmark::RunSpecifiedBenchmarks(&collector);
    benchmark::ClearRegisteredBenchmarks();
}
