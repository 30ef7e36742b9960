<?php

namespace {
    /**
     * The third root of the Throwable tree. `catch (Exception)` and `catch (Error)` let it pass.
     */
    class Cancellation implements Throwable
    {
        /** @var string */
        protected $message = '';
        /** @var int */
        protected $code = 0;
        protected string $file = '';
        protected int $line;

        public function __construct(string $message = "", int $code = 0, ?Throwable $previous = null)
        {
        }

        private function __clone(): void
        {
        }

        /** @return void */
        public function __wakeup() // phpcs:ignore TrueAsync.Types.RequireTypes
        {
        }

        final public function getMessage(): string
        {
        }

        /** @return int */
        final public function getCode() // phpcs:ignore TrueAsync.Types.RequireTypes
        {
        }

        final public function getFile(): string
        {
        }

        final public function getLine(): int
        {
        }

        /** @return list<array<string, mixed>> */
        final public function getTrace(): array
        {
        }

        final public function getPrevious(): ?Throwable
        {
        }

        final public function getTraceAsString(): string
        {
        }

        public function __toString(): string
        {
        }
    }
}

namespace Async {
    /** Thrown from the wait of a cancelled coroutine. If it escapes, the coroutine ends silently. */
    class AsyncCancellation extends \Cancellation
    {
    }

    /**
     * A token ended a wait. `getPrevious()` is the token's exception, or null if the token succeeded.
     * Uncaught, it is reported like any error.
     */
    class OperationCanceledException extends AsyncCancellation
    {
    }

    /** Ends a script in which every coroutine waited and nothing could wake one. */
    class DeadlockError extends \Error
    {
    }

    /** The call cannot be done as asked. */
    class AsyncException extends \Exception
    {
    }

    /** A context has no such key. */
    class ContextException extends AsyncException
    {
    }

    /** The channel is closed. */
    class ChannelException extends AsyncException
    {
        public ChannelCloseReason $reason;
    }

    /** The pool is closed, or was given a resource that it has not lent. */
    class PoolException extends AsyncException
    {
    }

    /** The circuit breaker of a pool is inactive. */
    class ServiceUnavailableException extends AsyncException
    {
    }

    /** The I/O layer cannot do its job, as when a stream is busy. Ordinary I/O failures keep PHP's own results. */
    class InputOutputException extends \Exception
    {
    }

    /** The resolver cannot do its job. A name that does not exist keeps PHP's own result. */
    class DnsException extends \Exception
    {
    }

    /** The outcome of an expired `Timeout`, and the failure of a `Pool::acquire()` that ran out of time. */
    class TimeoutException extends \Exception
    {
    }

    /** The poller cannot watch a descriptor. The message names the limit that was reached. */
    class PollException extends \Exception
    {
    }

    /** Several failures at once. */
    final class CompositeException extends \Exception
    {
        /** @var list<\Throwable> */
        private array $exceptions = [];

        /** Does not wait. */
        public function addException(\Throwable $exception): void
        {
        }

        /**
         * Does not wait.
         *
         * @return list<\Throwable>
         */
        public function getExceptions(): array
        {
        }
    }
}
