<?php

namespace Async;

/**
 * A call that runs concurrently, made by `spawn()`. No method waits.
 *
 * @template-covariant T
 * @implements Completable<T>
 */
final class Coroutine implements Completable
{
    /** Equals `spl_object_id()`, so it is reused once this object is gone. */
    public function getId(): int
    {
    }

    /**
     * Puts it ahead of ordinary coroutines whenever it is ready, without starving them.
     *
     * @return $this
     */
    public function asHiPriority(): Coroutine
    {
    }

    /** Its private context, which has no parent. */
    public function getContext(): Context
    {
    }

    /** @return T|null null until it has ended, and if it failed */
    public function getResult(): mixed
    {
    }

    /**
     * What it ended with. An error returned here counts as read.
     *
     * @return \Throwable|null
     */
    public function getException(): mixed
    {
    }

    /**
     * Its stack, in the form of `debug_backtrace()`.
     *
     * @return list<array<string, mixed>>|null null before its start and after its end
     */
    public function getTrace(int $options = DEBUG_BACKTRACE_PROVIDE_OBJECT, int $limit = 0): ?array
    {
    }

    /** @return array{?string, int} `[null, 0]` if unknown */
    public function getSpawnFileAndLine(): array
    {
    }

    /** "file:line", or "unknown". */
    public function getSpawnLocation(): string
    {
    }

    /** @return array{?string, int} where it is waiting, or `[null, 0]` */
    public function getSuspendFileAndLine(): array
    {
    }

    /** "file:line" of its current wait, or "unknown". */
    public function getSuspendLocation(): string
    {
    }

    /** Whether its callable has been entered. */
    public function isStarted(): bool
    {
    }

    /** Whether it is ready, and waits only for its turn. */
    public function isQueued(): bool
    {
    }

    /** True only for the coroutine that is executing. */
    public function isRunning(): bool
    {
    }

    /** Whether it is queued or waiting. */
    public function isSuspended(): bool
    {
    }

    /** Whether it has ended after being cancelled, even if it caught the cancellation. */
    public function isCancelled(): bool
    {
    }

    /** True from `cancel()` until it ends. */
    public function isCancellationRequested(): bool
    {
    }

    /** Whether it has ended, in any way. */
    public function isCompleted(): bool
    {
    }

    /**
     * One entry for each thing that can end its current wait. Deadlines are in Unix seconds.
     *
     * @return list<array{kind: string, target: object|int|null, deadline: ?float}>
     */
    public function getAwaitingInfo(): array
    {
    }

    /**
     * Makes its current or next wait throw, once. If it has not started, it never runs. A coroutine that cancels
     * itself is not interrupted, but its result is replaced by the cancellation.
     */
    public function cancel(?AsyncCancellation $cancellation = null): void
    {
    }

    /**
     * Calls back when it ends in any way, or at once if it has ended.
     *
     * @param \Closure(Coroutine<T>): mixed $callback
     */
    public function finally(\Closure $callback): void
    {
    }
}

/**
 * Queues a call in the current scope. Does not wait: the call starts once the caller waits or ends.
 *
 * @template T
 * @param callable(mixed...): T $task
 * @return Coroutine<T>
 */
function spawn(callable $task, mixed ...$args): Coroutine
{
}

/** Waits while every ready coroutine takes one turn. A cancellation loses nothing. */
function suspend(): void
{
}

/**
 * Waits at least `$ms` milliseconds; 0 equals `suspend()`. A cancellation cuts it short.
 *
 * @throws \ValueError if `$ms` is negative
 */
function delay(int $ms): void
{
}

/** The same as `delay()`: it waits, and counts in milliseconds. */
function sleep(int $ms): void
{
}

/**
 * Calls the closure with cancellation held back, and waits only if the closure does. A cancellation that came
 * meanwhile is thrown as the outermost `protect()` returns, and the closure's result is then lost. If the closure
 * throws, that wins and the cancellation stays pending.
 *
 * @template T
 * @param \Closure(): T $closure
 * @return T
 */
function protect(\Closure $closure): mixed
{
}

/**
 * The main script counts as a coroutine. Does not wait.
 *
 * @return Coroutine<mixed>
 * @throws AsyncException if nothing has started the scheduler yet
 */
function current_coroutine(): Coroutine
{
}

/**
 * Every unfinished coroutine, oldest first; none until the scheduler has started. Does not wait.
 *
 * @return list<Coroutine<mixed>>
 */
function get_coroutines(): array
{
}

/** The scope tree as text, with each coroutine's state, age, place of spawning, wait and calls. Does not wait. */
function dump_coroutines(): string
{
}

/** Cancels every coroutine but the caller, and starts the clock of `async.shutdown_timeout`. Does not wait. */
function graceful_shutdown(?AsyncCancellation $cancellationError = null): void
{
}
