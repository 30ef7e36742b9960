<?php

namespace Async;

/** Why a channel closed. The first reason stays. */
enum ChannelCloseReason: string
{
    /** `close()` was called. */
    case EXPLICIT = 'explicit';
    /** Never given: a channel cannot be destroyed while anything uses it. */
    case DISPOSED = 'disposed';
    /** A receiver waited longer than `$noProducerTimeout`. */
    case NO_PRODUCERS = 'no producers timeout';
    /** A sender waited longer than `$noConsumerTimeout`. */
    case NO_CONSUMERS = 'no consumers timeout';
    /** One of those timeouts was running, and nothing else could. */
    case DEADLOCK = 'deadlock';
    /** The scope that made it was cancelled. */
    case SCOPE_DISPOSED = 'scope disposed';
}

/**
 * A queue between coroutines, which delivers each value that it accepted once. Waiters are served in order of
 * arrival. Only `send()`, `recv()` and iteration wait. As an awaitable, it settles when it closes.
 *
 * @template T
 * @implements Awaitable<null>
 * @implements \IteratorAggregate<null, T>
 */
final class Channel implements Awaitable, \Countable, \IteratorAggregate
{
    /**
     * @param int $capacity how many values it buffers; with 0, a sender waits for a receiver
     * @param int $noProducerTimeout it closes when a receiver has waited this many milliseconds; 0 is never
     * @param int $noConsumerTimeout the same for a sender
     * @param bool $hardTimeouts whether the timeouts run their full length even when nothing else can run
     * @throws \ValueError if a number is negative
     */
    public function __construct(
        int $capacity = 0,
        int $noProducerTimeout = 0,
        int $noConsumerTimeout = 0,
        bool $hardTimeouts = false,
    ) {
    }

    /**
     * Waits for room, or without a buffer for a receiver. If it throws, also by cancellation, the value was not sent.
     *
     * @param T $value
     * @param Completable<mixed>|null $cancellationToken
     * @throws ChannelException if it is closed
     * @throws AsyncException if the buffer would outgrow `memory_limit`
     * @throws OperationCanceledException if the token has settled, or settles first
     */
    public function send(mixed $value, ?Completable $cancellationToken = null): void
    {
    }

    /**
     * Sends unless it is full or closed. A channel without a buffer holds one such value.
     *
     * @param T $value
     * @return bool whether the value was accepted
     * @throws AsyncException if the buffer would outgrow `memory_limit`
     */
    public function sendAsync(mixed $value): bool
    {
    }

    /**
     * Waits for a value. If it throws, also by cancellation, no value was taken.
     *
     * @param Completable<mixed>|null $cancellationToken
     * @return T
     * @throws ChannelException if it is closed and empty
     * @throws OperationCanceledException if the token has settled, or settles first
     */
    public function recv(?Completable $cancellationToken = null): mixed
    {
    }

    /**
     * Takes a place in the line of receivers. Dropping the future gives up the place, and puts back a value that
     * nobody has read from it.
     *
     * @return Future<T>
     */
    public function recvAsync(): Future
    {
    }

    /** Fails waiting and later senders. Values that it has accepted can still be received. */
    public function close(): void
    {
    }

    public function isClosed(): bool
    {
    }

    /** The capacity given to the constructor. */
    public function capacity(): int
    {
    }

    /** How many values it holds. */
    public function count(): int
    {
    }

    public function isEmpty(): bool
    {
    }

    public function isFull(): bool
    {
    }

    /**
     * Each step waits as `recv()` does. The loop ends after `close()`; any other reason throws `ChannelException`.
     *
     * @return \Iterator<null, T>
     */
    public function getIterator(): \Iterator
    {
    }
}
