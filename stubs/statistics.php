<?php

namespace Async;

/** Time counters in nanoseconds. Only the difference between two snapshots means anything. */
final class CpuSnapshot
{
    /** A monotonic clock. */
    public readonly int $wallNs;
    public readonly int $processUserNs;
    public readonly int $processSystemNs;
    /** Summed over the host's CPUs. */
    public readonly int $systemIdleNs;
    /** Summed over the host's CPUs. */
    public readonly int $systemBusyNs;
    /** The host's online CPUs. */
    public readonly int $cpuCount;

    /**
     * Does not wait.
     *
     * @throws InputOutputException if /proc/stat cannot be read
     */
    public static function now(): CpuSnapshot
    {
    }
}

/**
 * Counters of the scheduler and its stacks. Does not wait.
 *
 * @return array{
 *     coroutines_total: int, coroutines_active: int, microtasks_queue: int, coroutine_queue: int,
 *     resumed_queue: int, fiber_pool_count: int, fiber_pool_capacity: int, fiber_pool_min: int,
 *     fiber_stack_size: int, fiber_pool_virtual_bytes: int, fibers_total: int
 * }
 */
function runtime_stats(): array
{
}

/**
 * How many CPUs this process may use, given its affinity and its cgroup's quota. Does not wait.
 *
 * @return positive-int
 */
function available_parallelism(): int
{
}

/**
 * CPU use since the previous call in this process; the first call gives zeros. Does not wait.
 *
 * @return array{
 *     process_cores: float, process_percent: float, system_percent: float, cpu_count: int,
 *     interval_sec: float, loadavg: array{float, float, float}|null
 * }
 * @throws InputOutputException if /proc/stat cannot be read
 */
function cpu_usage(): array
{
}

/**
 * The host's load over 1, 5 and 15 minutes. Does not wait.
 *
 * @return array{float, float, float}|null null if it is unknown
 */
function loadavg(): ?array
{
}
