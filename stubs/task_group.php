<?php

namespace Async;

/**
 * Runs tasks and keeps their outcomes. A failing task does not disturb the others; an error that nobody read is
 * reported when the group is released. Only `spawn()`, `spawnWithKey()`, `awaitCompletion()` and iteration wait.
 * As an awaitable, it settles when it is closed and finished.
 *
 * @template T
 * @implements Awaitable<null>
 * @implements \IteratorAggregate<array-key, array{T|null, \Throwable|null}>
 */
final class TaskGroup implements Awaitable, \Countable, \IteratorAggregate
{
    /**
     * @param int|null $concurrency the most tasks that run at once; null or 0 is no limit
     * @param int|null $queueLimit the most tasks that wait to start; null is twice the concurrency, 0 is no limit
     * @param Scope|null $scope the parent of the tasks' scope; null is the current scope
     * @throws \ValueError if a number is negative
     */
    public function __construct(?int $concurrency = null, ?int $queueLimit = null, ?Scope $scope = null)
    {
    }

    /**
     * Adds a task under the next free integer key. Waits while the queue is full; if it throws, also by cancellation,
     * the task was not added.
     *
     * @param callable(mixed...): T $task
     * @throws AsyncException if it is closed
     */
    public function spawn(callable $task, mixed ...$args): void
    {
    }

    /**
     * Like `spawn()`, under the given key.
     *
     * @param callable(mixed...): T $task
     * @throws AsyncException if it is closed, or the key is in use
     */
    public function spawnWithKey(string|int $key, callable $task, mixed ...$args): void
    {
    }

    /**
     * Settles when no task is running or queued. Errors come in a `CompositeException`, unless they are ignored.
     *
     * @return Future<array<T>> the results by key, in the order of spawning
     */
    public function all(bool $ignoreErrors = false): Future
    {
    }

    /**
     * The outcome of the first task to end. The others go on, and their errors count as read.
     *
     * @return Future<T>
     * @throws AsyncException if there is no task
     */
    public function race(): Future
    {
    }

    /**
     * The first result, or a `CompositeException` if all fail. The others go on, and their errors count as read.
     *
     * @return Future<T>
     * @throws AsyncException if there is no task
     */
    public function any(): Future
    {
    }

    /** @return array<T> the results so far, by key */
    public function getResults(): array
    {
    }

    /** @return array<\Throwable> the errors and cancellations so far, by key, which now count as read */
    public function getErrors(): array
    {
    }

    /** Counts every error as read, later ones too. */
    public function suppressErrors(): void
    {
    }

    /** Closes it and cancels the running tasks. Queued tasks never start. */
    public function cancel(?AsyncCancellation $cancellation = null): void
    {
    }

    /** The same as `cancel()` with the default reason. */
    public function dispose(): void
    {
    }

    /** Refuses new tasks. Running and queued ones go on. */
    public function close(): void
    {
    }

    /** Whether no task is running or queued. */
    public function isFinished(): bool
    {
    }

    public function isClosed(): bool
    {
    }

    /** How many tasks it holds, ended ones included. */
    public function count(): int
    {
    }

    /**
     * Waits until every task has ended, and throws none of their errors. A cancellation ends only this wait.
     *
     * @throws AsyncException unless it is closed
     */
    public function awaitCompletion(): void
    {
    }

    /**
     * Calls back when it is closed and finished, or at once if it is.
     *
     * @param \Closure($this): mixed $callback
     */
    public function finally(\Closure $callback): void
    {
    }

    /**
     * For `foreach` only; a direct call throws. Each step waits for the next task in the order of spawning, and the
     * loop ends once it is closed. A cancellation loses no outcome.
     *
     * @return \Iterator<array-key, array{T|null, \Throwable|null}> the result and the error, by key
     */
    public function getIterator(): \Iterator
    {
    }
}
