<?php

// Groups, timeouts, contexts and pools. A peer takes part, in its own idiom, where it has one.

declare(strict_types=1);

namespace Bench;

use Async;
use Swoole;
use Swow;

$one = static fn(): int => 1;

/** Each closure takes the size and the runtime. `peers` stands for both. */
$idioms = static fn(\Closure ...$ways): Job => new Job(
    static fn(Runtime $runtime, int $size): mixed => ($ways[$runtime->name] ?? $ways['peers'])($size, $runtime),
    runtimes: count($ways) > 1 ? Job::COROUTINE_RUNTIMES : ['true_async'],
);

$waitGroup = static function (int $size, Runtime $runtime) use ($one): bool {
    $group = $runtime->name === 'swow' ? new Swow\Sync\WaitGroup() : new Swoole\Coroutine\WaitGroup();
    $results = [];
    $task = static function (int $key) use ($one, $group, &$results): void {
        try {
            $results[$key] = $one();
        } finally {
            $group->done();
        }
    };
    for ($start = $runtime->start, $i = 0; $i < $size; $i++) {
        $group->add();
        $start($task, $i);
    }
    $group->wait();
    return array_sum($results) === $size;
};

// Also gives the time from the start of `$end` until every member has finished.
$waitingMembers = static fn(\Closure $end): Job => $idioms(true_async: static function (int $size) use ($end): array {
    [$scope, $gate] = [new Async\Scope(), new Async\FutureState()];
    $opened = (new Async\Future($gate))->ignore();
    $wait = static fn(): mixed => $opened->await();
    for ($members = [], $i = 0; $i < $size; $i++) {
        $members[] = $scope->spawn($wait);
    }
    Async\suspend();
    $start = hrtime(true);
    $end($scope, $members, $gate);
    Async\suspend();
    $scope->isFinished() || throw new \LogicException('A member still waits');
    return ['items' => $size, 'the end alone' => (hrtime(true) - $start) / $size];
});

return [
    'spawn in a scope' => $idioms(true_async: static function (int $size) use ($one): void {
        for ($scope = new Async\Scope(), $i = 0; $i < $size; $i++) {
            $scope->spawn($one);
        }
        $scope->awaitCompletion();
    }, peers: $waitGroup),
    'await_all' => $idioms(true_async: static function (int $size) use ($one): bool {
        for ($all = [], $i = 0; $i < $size; $i++) {
            $all[] = Async\spawn($one);
        }
        return array_sum(Async\await_all_or_fail($all)) === $size;
    }, peers: $waitGroup),
    'task group' => $idioms(true_async: static function (int $size) use ($one): bool {
        for ($group = new Async\TaskGroup(), $i = 0; $i < $size; $i++) {
            $group->spawn($one);
        }
        return array_sum($group->all()->await()) === $size;
    }, peers: $waitGroup),
    'await with a timeout' => $idioms(true_async: static function (int $size) use ($one): void {
        for ($i = 0; $i < $size; $i++) {
            Async\await(Async\spawn($one), Async\timeout(60_000));
        }
    }, peers: static function (int $size, Runtime $runtime) use ($one): void {
        $task = static fn(object $result): mixed => $result->push($one());
        for ($start = $runtime->start, $channel = $runtime->channel, $i = 0; $i < $size; $i++) {
            $start($task, $result = $channel(1));
            $result->pop(60_000);
        }
    }),
    'iterate' => $idioms(
        true_async: static fn(int $size): mixed => Async\iterate(range(1, $size), $one, 10),
        peers: static function (int $size, Runtime $runtime) use ($one): void {
            [$values, $next] = [range(1, $size), 0];
            $runtime->together(10, static function () use ($values, &$next, $size, $one): void {
                while (($key = $next++) < $size) {
                    $one($values[$key], $key);
                }
            });
        },
    ),
    'pool' => $idioms(true_async: static function (int $size): void {
        for ($pool = new Async\Pool(static fn(): object => new \stdClass()), $i = 0; $i < $size; $i++) {
            $pool->release($pool->acquire());
        }
    }, peers: static function (int $size, Runtime $runtime): void {
        $pool = ($runtime->channel)(10);
        for ($pool->push(new \stdClass()), $i = 0; $i < $size; $i++) {
            $pool->push($pool->pop());
        }
    }),
    'context look-up' => $idioms(true_async: static function (int $size): bool {
        Async\coroutine_context()->set('user', 1, true);
        for ($sum = 0, $i = 0; $i < $size; $i++) {
            $sum += Async\coroutine_context()->find('user');
        }
        return $sum === $size;
    }, swoole: static function (int $size): bool {
        Swoole\Coroutine::getContext()['user'] = 1;
        for ($sum = 0, $i = 0; $i < $size; $i++) {
            $sum += Swoole\Coroutine::getContext()['user'];
        }
        return $sum === $size;
    }, swow: static function (int $size): bool {
        $contexts = new \WeakMap();
        $contexts[Swow\Coroutine::getCurrent()] = ['user' => 1];
        for ($sum = 0, $i = 0; $i < $size; $i++) {
            $sum += $contexts[Swow\Coroutine::getCurrent()]['user'];
        }
        return $sum === $size;
    }),
    'protect' => $idioms(true_async: static function (int $size) use ($one): void {
        for ($i = 0; $i < $size; $i++) {
            Async\protect($one);
        }
    }),
    'future chain' => $idioms(true_async: static function (int $size): bool {
        for ($future = Async\Future::completed(0), $i = 0; $i < $size; $i++) {
            $future = $future->map(static fn(int $sum): int => $sum + 1);
        }
        return $future->await() === $size;
    }),
    'dispose of a scope' => $idioms(true_async: static function (int $size) use ($one): bool {
        for ($scope = new Async\Scope(), $i = 0; $i < $size; $i++) {
            $last = $scope->spawn($one);
        }
        $scope->dispose();
        Async\suspend();
        return $last->isCancelled();
    }),
    'await waiting members' => $waitingMembers(
        static function (Async\Scope $scope, array $members, Async\FutureState $gate): void {
            $gate->complete(1);
            Async\await_all_or_fail($members);
        },
    ),
    'cancel waiting members' => $waitingMembers(static function (Async\Scope $scope, array $members): void {
        foreach ($members as $member) {
            $member->cancel();
        }
    }),
    'dispose of waiting members' => $waitingMembers(static fn(Async\Scope $scope): mixed => $scope->dispose()),
    'withdraw a receiver' => $idioms(true_async: static function (int $size): array {
        for ($channel = new Async\Channel(), $futures = [], $i = 0; $i < $size; $i++) {
            $futures[] = $channel->recvAsync();
        }
        [$reason, $start] = [new Async\AsyncCancellation(), hrtime(true)];
        while ($futures) {
            array_pop($futures)->cancel($reason);
        }
        return ['items' => $size, 'the end alone' => (hrtime(true) - $start) / $size];
    }),
];
