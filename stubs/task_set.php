<?php

namespace Async;

/**
 * A task group that delivers each outcome once and then forgets the task, so that it can run for ever. Only
 * `spawn()`, `spawnWithKey()`, `awaitCompletion()` and iteration wait. As an awaitable, it settles when it is closed
 * and finished.
 *
 * @template T
 * @implements Awaitable<null>
 * @implements \IteratorAggregate<array-key, array{T|null, \Throwable|null}>
 */
final class TaskSet implements Awaitable, \Countable, \IteratorAggregate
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
     * Takes the outcome of the next task to end. A future that is dropped or cancelled while pending takes none.
     *
     * @return Future<T>
     * @throws AsyncException if there is no task
     */
    public function joinNext(): Future
    {
    }

    /**
     * Takes the next result, or all the errors in a `CompositeException` if no task succeeds. The errors of the
     * present tasks count as read.
     *
     * @return Future<T>
     * @throws AsyncException if there is no task
     */
    public function joinAny(): Future
    {
    }

    /**
     * Takes every outcome once no task is running or queued. Errors come in a `CompositeException`, unless they are
     * ignored.
     *
     * @return Future<array<T>> the results by key, in the order of spawning
     */
    public function joinAll(bool $ignoreErrors = false): Future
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
