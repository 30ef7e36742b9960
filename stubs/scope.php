<?php

namespace Async;

/** Tells `spawn_with()` where to spawn. */
interface ScopeProvider
{
    /** Null means the current scope. */
    public function provideScope(): ?Scope;
}

/** A provider that is told of each spawn. If a hook throws, the coroutine is cancelled. */
interface SpawnStrategy extends ScopeProvider
{
    /**
     * @param Coroutine<mixed> $coroutine
     * @return array<mixed> ignored
     */
    public function beforeCoroutineEnqueue(Coroutine $coroutine, Scope $scope): array;

    /** @param Coroutine<mixed> $coroutine */
    public function afterCoroutineEnqueue(Coroutine $coroutine, Scope $scope): void;
}

/**
 * Owns coroutines and child scopes. Dropping it cancels them, unless it allows zombies.
 * Only `awaitCompletion()` and `awaitAfterCancellation()` wait.
 */
final class Scope implements ScopeProvider
{
    /** A child of the given or the current scope. It allows zombies if its parent does, as the global scope does. */
    public static function inherit(?Scope $parentScope = null): Scope
    {
    }

    /** A scope without a parent. */
    public function __construct()
    {
    }

    /** @return $this */
    public function provideScope(): Scope
    {
    }

    /**
     * Makes dropping it cancel its coroutines.
     *
     * @return $this
     */
    public function asNotSafely(): Scope
    {
    }

    /**
     * Makes dropping it act as `disposeSafely()`.
     *
     * @return $this
     */
    public function allowZombies(): Scope
    {
    }

    /**
     * Queues a call in this scope.
     *
     * @template T
     * @param \Closure(mixed...): T $callable
     * @return Coroutine<T>
     * @throws AsyncException if it is cancelled or disposed, and the caller is not one of its own coroutines
     */
    public function spawn(\Closure $callable, mixed ...$params): Coroutine
    {
    }

    /** Cancels every coroutine under it, zombies too, and closes the channels and watchers that they made. */
    public function cancel(?AsyncCancellation $cancellationError = null): void
    {
    }

    /**
     * Waits until only zombies are left under it. Throws at once the first unclaimed error, or the cancellation of
     * the scope. Cancelling the caller, or the token, ends only this wait.
     *
     * @param Awaitable<mixed>|null $cancellation
     * @throws AsyncException if the caller is inside this scope
     * @throws OperationCanceledException if the token settles first
     */
    public function awaitCompletion(?Awaitable $cancellation = null): void
    {
    }

    /**
     * Waits until cleanup has ended and no zombie is left. Errors go to the handler, or are thrown if there is none.
     * Cancelling the caller, or the token, ends only this wait.
     *
     * @param (callable(\Throwable, Scope): mixed)|null $errorHandler
     * @param Awaitable<mixed>|null $cancellation
     * @throws AsyncException if it is neither cancelled nor disposed, or the caller is inside it
     * @throws OperationCanceledException if the token settles first
     */
    public function awaitAfterCancellation(?callable $errorHandler = null, ?Awaitable $cancellation = null): void
    {
    }

    /** Whether no coroutine is left under it, not even one that is cleaning up. */
    public function isFinished(): bool
    {
    }

    /** Whether it was cancelled or disposed, and has finished. */
    public function isClosed(): bool
    {
    }

    /** Whether `cancel()` was called, or it was ended in another way while it had work. */
    public function isCancelled(): bool
    {
    }

    /**
     * Takes the errors that nobody awaits, which then cancel nothing. What the handler throws goes on in their place.
     *
     * @param callable(Scope, Coroutine<mixed>, \Throwable): mixed $exceptionHandler
     */
    public function setExceptionHandler(callable $exceptionHandler): void
    {
    }

    /**
     * Takes errors that come up from child scopes, ahead of the general handler.
     *
     * @param callable(Scope, Coroutine<mixed>, \Throwable): mixed $exceptionHandler
     */
    public function setChildScopeExceptionHandler(callable $exceptionHandler): void
    {
    }

    /**
     * Calls back when it closes, or at once if it has closed.
     *
     * @param \Closure(Scope): mixed $callback
     */
    public function finally(\Closure $callback): void
    {
    }

    /** Cancels every coroutine under it, with the default reason. */
    public function dispose(): void
    {
    }

    /** Refuses new work, and lets its coroutines run on as zombies. */
    public function disposeSafely(): void
    {
    }

    /** Cancels what is still running after `$timeout` milliseconds. Does nothing to an empty scope. */
    public function disposeAfterTimeout(int $timeout): void
    {
    }

    /** @return list<Scope> */
    public function getChildScopes(): array
    {
    }
}

/**
 * Like `spawn()`, in the scope that the provider names. Waits only if the provider does.
 *
 * @template T
 * @param callable(mixed...): T $task
 * @return Coroutine<T>
 */
function spawn_with(ScopeProvider $provider, callable $task, mixed ...$args): Coroutine
{
}
