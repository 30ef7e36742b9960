<?php

namespace Async;

/**
 * Something that settles once. It can be a member of an `await_*` call, or the token of one.
 * Only the extension's own classes can be awaited.
 *
 * @template-covariant T
 */
interface Awaitable
{
}

/**
 * An awaitable that can be cancelled. Each can be the token of any wait, which it ends by settling in any way.
 *
 * @template-covariant T
 * @extends Awaitable<T>
 */
interface Completable extends Awaitable
{
    /** Does not wait. Has no effect once it has settled. */
    public function cancel(?AsyncCancellation $cancellation = null): void;

    /** Whether it has settled, in any way. Does not wait. */
    public function isCompleted(): bool;

    /** Does not wait. */
    public function isCancelled(): bool;
}

/**
 * A deadline, made by `timeout()`. It fails with `TimeoutException` when its time comes. No method waits.
 *
 * @implements Completable<never>
 */
final class Timeout implements Completable
{
    /** Settles it now, which ends every wait that has it as a token. */
    public function cancel(?AsyncCancellation $cancellation = null): void
    {
    }

    /** Whether it has expired or was cancelled. */
    public function isCompleted(): bool
    {
    }

    /** Whether `cancel()` came before the deadline. */
    public function isCancelled(): bool
    {
    }
}

/**
 * Waits for the outcome, and returns or throws it. A cancellation or the token ends only this wait: the work goes
 * on, and can be awaited again.
 *
 * @template T
 * @param Completable<T> $awaitable
 * @param Completable<mixed>|null $cancellation
 * @return T
 * @throws OperationCanceledException if the token settles first
 */
function await(Completable $awaitable, ?Completable $cancellation = null): mixed
{
}

/**
 * A deadline `$ms` milliseconds from now. Does not wait, and keeps the script alive only while it is waited for.
 *
 * @throws \ValueError unless `$ms` is positive
 */
function timeout(int $ms): Timeout
{
}
