<?php

// What only this extension has. These show whether the cost of an item grows with their number.

declare(strict_types=1);

namespace Bench;

use Async;

$times = static fn(int $size, \Closure $make): array => array_map($make, range(1, $size));
$one = static fn(): int => 1;

return array_map(static fn(\Closure $work): Job => new Job(
    static fn(Runtime $runtime, int $size): mixed => $work($size),
    runtimes: ['true_async'],
), [
    'spawn in a scope' => static function (int $size) use ($times, $one): void {
        $scope = new Async\Scope();
        $times($size, static fn(): Async\Coroutine => $scope->spawn($one));
        $scope->awaitCompletion(Async\timeout(60_000));
    },
    'dispose of a scope' => static function (int $size) use ($times, $one): bool {
        $scope = new Async\Scope();
        $members = $times($size, static fn(): Async\Coroutine => $scope->spawn($one));
        $scope->dispose();
        Async\suspend();
        return end($members)->isCancelled();
    },
    'await with a timeout' => static fn(int $size): array
        => $times($size, static fn(): int => Async\await(Async\spawn($one), Async\timeout(60_000))),
    'await_all' => static fn(int $size): bool
        => array_sum(Async\await_all_or_fail($times($size, static fn(): object => Async\spawn($one)))) === $size,
    'protect' => static fn(int $size): array => $times($size, static fn(): int => Async\protect($one)),
    'context look-up' => static function (int $size) use ($times): bool {
        $context = Async\coroutine_context();
        $times($size, static fn(int $key): object => $context->set("key $key", 1, true));
        return array_sum($times($size, static fn(int $key): int => $context->find("key $key"))) === $size;
    },
    'future chain' => static function (int $size): bool {
        for ($future = Async\Future::completed(0), $i = 0; $i < $size; $i++) {
            $future = $future->map(static fn(int $sum): int => $sum + 1);
        }
        return $future->await() === $size;
    },
    'task group' => static function (int $size) use ($times, $one): bool {
        $group = new Async\TaskGroup();
        $times($size, static fn(): mixed => $group->spawn($one));
        return array_sum($group->all()->await()) === $size;
    },
    'iterate' => static fn(int $size): mixed => Async\iterate(range(1, $size), $one, 10),
    'withdraw a receiver' => static function (int $size) use ($times): void {
        $channel = new Async\Channel();
        $futures = $times($size, static fn(): Async\Future => $channel->recvAsync());
        $reason = new Async\AsyncCancellation();
        foreach (array_reverse($futures) as $future) {
            $future->cancel($reason);
        }
    },
    'pool' => static function (int $size) use ($times): void {
        $pool = new Async\Pool(static fn(): object => new \stdClass());
        $times($size, static fn(): mixed => $pool->release($pool->acquire()));
    },
]);
