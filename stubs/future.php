<?php

namespace Async;

/**
 * The write side of a future. Dropping it while it is pending fails the future. No method waits.
 *
 * @template T
 */
final class FutureState
{
    public function __construct()
    {
    }

    /**
     * @param T $result
     * @throws AsyncException if it has settled; the message says where
     */
    public function complete(mixed $result): void
    {
    }

    /** @throws AsyncException if it has settled; the message says where */
    public function error(\Throwable $throwable): void
    {
    }

    /** Turns off the warnings about an unused future and an unread error. */
    public function ignore(): void
    {
    }

    /** Whether it has settled, in any way. */
    public function isCompleted(): bool
    {
    }

    /** @return list<string> one line that says whether it is pending */
    public function getAwaitingInfo(): array
    {
    }

    /** @return array{?string, int} */
    public function getCreatedFileAndLine(): array
    {
    }

    /** "file:line", or "unknown". */
    public function getCreatedLocation(): string
    {
    }

    /** @return array{?string, int} `[null, 0]` while it is pending */
    public function getCompletedFileAndLine(): array
    {
    }

    /** "file:line", or "unknown". */
    public function getCompletedLocation(): string
    {
    }
}

/**
 * An outcome that may not be there yet. Releasing one that was never used, or whose error nobody read, gives a
 * warning. Only `await()` waits; callbacks run later, each in a coroutine of its own, and may wait.
 *
 * @template-covariant T
 * @implements Completable<T>
 */
final class Future implements Completable
{
    /**
     * @template V
     * @param V $value
     * @return Future<V>
     */
    public static function completed(mixed $value = null): Future
    {
    }

    /** @return Future<never> */
    public static function failed(\Throwable $throwable): Future
    {
    }

    /** @param FutureState<T> $state */
    public function __construct(FutureState $state)
    {
    }

    /**
     * Waits for the outcome, and returns or throws it. A cancellation or the token ends only this wait.
     *
     * @param Completable<mixed>|null $cancellation
     * @return T
     * @throws OperationCanceledException if the token settles first
     */
    public function await(?Completable $cancellation = null): mixed
    {
    }

    /**
     * A future of what the callback makes of the value. A failure passes through.
     *
     * @template R
     * @param callable(T): R $map
     * @return Future<R>
     */
    public function map(callable $map): Future
    {
    }

    /**
     * A future of what the callback makes of the failure, which may be a cancellation. A value passes through.
     *
     * @template R
     * @param callable(\Throwable): R $catch
     * @return Future<T|R>
     */
    public function catch(callable $catch): Future
    {
    }

    /**
     * A future of the same outcome, after the callback has run. What that throws replaces the outcome.
     *
     * @param callable(): mixed $finally
     * @return Future<T>
     */
    public function finally(callable $finally): Future
    {
    }

    /**
     * Turns off the warnings about an unused future and an unread error.
     *
     * @return $this
     */
    public function ignore(): Future
    {
    }

    /** Fails it with the cancellation, unless it has settled. Whatever was to complete it is not cancelled. */
    public function cancel(?AsyncCancellation $cancellation = null): void
    {
    }

    /** Whether it failed with a cancellation. */
    public function isCancelled(): bool
    {
    }

    /** Whether it has settled, in any way. */
    public function isCompleted(): bool
    {
    }

    /** @return list<string> one line that says whether it is pending */
    public function getAwaitingInfo(): array
    {
    }

    /** @return array{?string, int} */
    public function getCreatedFileAndLine(): array
    {
    }

    /** "file:line", or "unknown". */
    public function getCreatedLocation(): string
    {
    }

    /** @return array{?string, int} `[null, 0]` while it is pending */
    public function getCompletedFileAndLine(): array
    {
    }

    /** "file:line", or "unknown". */
    public function getCompletedLocation(): string
    {
    }
}
