<?php

declare(strict_types=1);

namespace Bench;

use Async;
use Closure;
use Swoole;
use Swow;

/** What the jobs need from a coroutine runtime, in that runtime's own fastest way. */
final class Runtime
{
    /**
     * @param Closure $start Takes a callable and its arguments, and returns a handle.
     * @param Closure $join Waits for a list of handles.
     * @param Closure $nap Waits for some milliseconds.
     * @param Closure $channel Takes a capacity.
     * @param Closure $cancel Takes a handle.
     */
    private function __construct(
        public readonly string $name,
        public readonly Closure $start,
        public readonly Closure $join,
        public readonly Closure $nap,
        public readonly Closure $channel,
        public readonly Closure $cancel,
    ) {
    }

    public static function named(string $name): self
    {
        return match ($name) {
            'true_async' => new self(
                $name,
                Async\spawn(...),
                static fn(array $handles): array => Async\await_all_or_fail($handles),
                Async\delay(...),
                static fn(int $size): object => new Async\Channel($size),
                static fn(Async\Coroutine $handle): mixed => $handle->cancel(),
            ),
            'swoole' => new self(
                $name,
                Swoole\Coroutine::create(...),
                static fn(array $ids): bool
                    => ($ids = array_filter($ids, Swoole\Coroutine::exists(...))) && Swoole\Coroutine::join($ids),
                static fn(int $ms): bool => Swoole\Coroutine::sleep($ms / 1000),
                static fn(int $size): object => new Swoole\Coroutine\Channel($size),
                static fn(int $id): bool => Swoole\Coroutine::cancel($id, true),
            ),
            'swow' => new self(
                $name,
                Swow\Coroutine::run(...),
                static fn(): mixed => Swow\Sync\waitAll(),
                msleep(...),
                static fn(int $size): object => new Swow\Channel($size),
                static fn(Swow\Coroutine $handle): mixed => $handle->throw(new \Exception()),
            ),
            // Without an extension, one task runs after the other.
            'php' => new self(
                $name,
                static fn(callable $task, mixed ...$arguments): mixed => $task(...$arguments),
                static fn(): bool => true,
                static fn(int $ms): mixed => usleep($ms * 1000),
                static fn(): never => throw new \LogicException('PHP has no channels'),
                static fn(): never => throw new \LogicException('PHP cannot cancel'),
            ),
        };
    }

    public function run(Closure $main): void
    {
        if ($this->name === 'swoole') {
            Swoole\Coroutine::set(['max_coroutine' => 2_000_000, 'hook_flags' => SWOOLE_HOOK_ALL]);
            Swoole\Coroutine\run($main);
        } else {
            $main();
        }
    }

    /** Runs so many copies of the task at once. */
    public function together(int $count, Closure $task): void
    {
        for ($start = $this->start, $handles = []; $count > 0; $count--) {
            $handles[] = $start($task);
        }
        ($this->join)($handles);
    }
}
