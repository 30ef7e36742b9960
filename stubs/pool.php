<?php

namespace Async;

enum CircuitBreakerState
{
    /** Requests are served. */
    case ACTIVE;
    /** Requests are refused. */
    case INACTIVE;
    /** Requests are served, on trial. */
    case RECOVERING;
}

/** A switch in front of a service that may be down. */
interface CircuitBreaker
{
    public function getState(): CircuitBreakerState;

    /** Sets the state to `ACTIVE`. */
    public function activate(): void;

    /** Sets the state to `INACTIVE`. */
    public function deactivate(): void;

    /** Sets the state to `RECOVERING`. */
    public function recover(): void;
}

/** Decides when a pool's breaker switches. `$source` is the pool. */
interface CircuitBreakerStrategy
{
    /** A resource came back in good order. */
    public function reportSuccess(mixed $source): void;

    /** The factory threw, or `beforeRelease` rejected a resource. */
    public function reportFailure(mixed $source, \Throwable $error): void;

    /** Asked at each request while the breaker is inactive. True makes it `RECOVERING`, and serves the request. */
    public function shouldRecover(): bool;
}

/**
 * Lends a limited number of resources, in order of arrival. Dropping it closes it. `acquire()` waits for a resource;
 * other methods wait only if a callback that they run does.
 *
 * @template T
 */
final class Pool implements \Countable, CircuitBreaker
{
    /**
     * Makes `$min` resources. A check rejects a resource by returning a falsy value other than null, or by throwing,
     * which gives a warning; the resource is then destroyed. Errors of the factory and the destructor go to the caller.
     *
     * @param callable(): T $factory
     * @param (callable(T): mixed)|null $destructor
     * @param (callable(T): mixed)|null $healthcheck checks idle resources in the background
     * @param (callable(T): mixed)|null $beforeAcquire checks an idle resource before it is lent
     * @param (callable(T): mixed)|null $beforeRelease checks a resource that comes back
     * @param int $healthcheckInterval milliseconds between background checks, which also refill to `$min`; 0 is never
     * @throws \ValueError unless 0 <= `$min` <= `$max` and `$max` >= 1
     */
    public function __construct(
        callable $factory,
        ?callable $destructor = null,
        ?callable $healthcheck = null,
        ?callable $beforeAcquire = null,
        ?callable $beforeRelease = null,
        int $min = 0,
        int $max = 10,
        int $healthcheckInterval = 0,
    ) {
    }

    /**
     * Takes the resource that has been idle longest, or makes one, or waits. A cancelled waiter passes its turn on;
     * a cancellation inside `beforeAcquire` destroys that resource and frees its place.
     *
     * @param int $timeout the longest wait in line, in milliseconds; 0 is no limit
     * @return T
     * @throws TimeoutException
     * @throws PoolException if it is closed
     * @throws ServiceUnavailableException if the breaker is inactive
     */
    public function acquire(int $timeout = 0): mixed
    {
    }

    /**
     * Like `acquire()`, but never stands in line.
     *
     * @return T|null null if it is exhausted, closed or inactive
     */
    public function tryAcquire(): mixed
    {
    }

    /**
     * Ends a loan. Nothing else does, so call it in `finally`. A cancellation inside `beforeRelease` destroys the
     * resource and frees its place.
     *
     * @param T $resource
     * @throws PoolException if the resource is not on loan from this pool
     */
    public function release(mixed $resource): void
    {
    }

    /** Fails the waiters, and destroys idle resources now and lent ones as they come back. */
    public function close(): void
    {
    }

    public function isClosed(): bool
    {
    }

    /** Idle and active resources together. */
    public function count(): int
    {
    }

    public function idleCount(): int
    {
    }

    /** Resources that are lent, or being made or checked. */
    public function activeCount(): int
    {
    }

    /** Null removes the strategy. */
    public function setCircuitBreakerStrategy(?CircuitBreakerStrategy $strategy): void
    {
    }

    public function getState(): CircuitBreakerState
    {
    }

    /** Serves requests again. */
    public function activate(): void
    {
    }

    /** Refuses requests, those in line too. */
    public function deactivate(): void
    {
    }

    /** Serves requests again, on trial. */
    public function recover(): void
    {
    }
}
