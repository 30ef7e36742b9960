<?php

declare(strict_types=1);

namespace Bench;

use Closure;

/** A piece of work whose cost is divided by its size. */
final class Job
{
    public const COROUTINE_RUNTIMES = ['true_async', 'swoole', 'swow'];
    public const WITH_PLAIN_PHP = [...self::COROUTINE_RUNTIMES, 'php'];

    /**
     * @param Closure(Runtime, int): mixed $work Does one round, and returns false if its result was wrong. It may
     *     return figures of its own by name, and under `items` how many it did.
     * @param list<int> $sizes Items in a round.
     * @param list<string> $runtimes
     * @param int $items Rounds repeat until this many are done.
     * @param ?string $extension A PHP extension that it needs.
     */
    public function __construct(
        public readonly Closure $work,
        public readonly array $sizes = [10, 1_000, 100_000],
        public readonly array $runtimes = self::COROUTINE_RUNTIMES,
        public readonly int $items = 200_000,
        public readonly ?string $extension = null,
    ) {
    }

    /** @return array<string, self> */
    public static function all(): array
    {
        return array_merge(...array_map(static fn(string $file): array => require $file, glob(__DIR__ . '/jobs/*')));
    }
}
