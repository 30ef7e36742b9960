<?php

namespace Async;

/**
 * Waits for the first member to settle, and returns or throws its outcome.
 * A cancellation or the token ends only this wait: the members go on and keep their outcomes.
 *
 * @template T
 * @param iterable<array-key, Awaitable<T>|null> $triggers
 * @param Awaitable<mixed>|null $cancellation
 * @return T|null null if there is no member
 * @throws OperationCanceledException if the token settles first
 */
function await_any_or_fail(iterable $triggers, ?Awaitable $cancellation = null): mixed
{
}

/**
 * Waits for the first member to succeed, or for all to fail.
 * A cancellation or the token ends only this wait: the members go on and keep their outcomes.
 *
 * @template K of array-key
 * @template T
 * @param iterable<K, Awaitable<T>|null> $triggers
 * @param Awaitable<mixed>|null $cancellation
 * @return array{T|null, array<K, \Throwable>} the value, and the failures that came before it
 * @throws OperationCanceledException if the token settles first
 */
function await_first_success(iterable $triggers, ?Awaitable $cancellation = null): mixed
{
}

/**
 * Waits for every member, and throws the first failure as soon as it comes.
 * A cancellation or the token ends only this wait: the members go on and keep their outcomes.
 *
 * @template K of array-key
 * @template T
 * @param iterable<K, Awaitable<T>|null> $triggers
 * @param Awaitable<mixed>|null $cancellation
 * @return array<K, T> in the order of the input, or of completion if `$preserveKeyOrder` is false
 * @throws OperationCanceledException if the token settles first
 */
function await_all_or_fail(iterable $triggers, ?Awaitable $cancellation = null, bool $preserveKeyOrder = true): array
{
}

/**
 * Waits for every member. With `$fillNull`, those that failed stand among the results as null.
 * A cancellation or the token ends only this wait: the members go on and keep their outcomes.
 *
 * @template K of array-key
 * @template T
 * @param iterable<K, Awaitable<T>|null> $triggers
 * @param Awaitable<mixed>|null $cancellation
 * @return ($fillNull is true ? array{array<K, T|null>, array<K, \Throwable>}
 *     : array{array<K, T>, array<K, \Throwable>}) the results and the failures
 * @throws OperationCanceledException if the token settles first
 */
function await_all(
    iterable $triggers,
    ?Awaitable $cancellation = null,
    bool $preserveKeyOrder = true,
    bool $fillNull = false,
): array {
}

/**
 * Waits for `$count` members to succeed, or for all if there are fewer. Throws a failure that comes before that.
 * A count of 0 gives an empty array at once.
 * A cancellation or the token ends only this wait: the members go on and keep their outcomes.
 *
 * @template K of array-key
 * @template T
 * @param iterable<K, Awaitable<T>|null> $triggers
 * @param Awaitable<mixed>|null $cancellation
 * @return array<K, T>
 * @throws OperationCanceledException if the token settles first
 */
function await_any_of_or_fail(
    int $count,
    iterable $triggers,
    ?Awaitable $cancellation = null,
    bool $preserveKeyOrder = true,
): array {
}

/**
 * Waits for `$count` members to succeed, or for all to settle. A count of 0 means all.
 * A cancellation or the token ends only this wait: the members go on and keep their outcomes.
 *
 * @template K of array-key
 * @template T
 * @param iterable<K, Awaitable<T>|null> $triggers
 * @param Awaitable<mixed>|null $cancellation
 * @return ($fillNull is true ? array{array<K, T|null>, array<K, \Throwable>}
 *     : array{array<K, T>, array<K, \Throwable>}) the results and the failures so far
 * @throws OperationCanceledException if the token settles first
 */
function await_any_of(
    int $count,
    iterable $triggers,
    ?Awaitable $cancellation = null,
    bool $preserveKeyOrder = true,
    bool $fillNull = false,
): array {
}

/**
 * Calls back for each item in worker coroutines, and waits for them. Returning false stops handing out items. The
 * first error cancels the other workers and is thrown here. Cancelling the caller cancels the workers and waits for
 * their cleanup; the items that they had taken stay unfinished.
 *
 * @template K
 * @template V
 * @param iterable<K, V> $iterable
 * @param callable(V, K): mixed $callback
 * @param int $concurrency the most callbacks at once; 0 is no limit
 * @param bool $cancelPending whether coroutines that the callbacks spawned are cancelled at the end, or waited for
 */
function iterate(iterable $iterable, callable $callback, int $concurrency = 0, bool $cancelPending = true): void
{
}
