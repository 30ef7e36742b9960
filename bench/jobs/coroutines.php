<?php

// What every runtime can do without the kernel. Plain PHP uses bare Fibers.

declare(strict_types=1);

namespace Bench;

use Async;
use Swoole;
use Swow;

return [
    'spawn' => new Job(static function (Runtime $runtime, int $size): bool {
        [$sum, $start, $handles] = [0, $runtime->start, []];
        $task = static function (int $amount) use (&$sum): void {
            $sum += $amount;
        };
        // The peers run a new coroutine at once, so they have nothing to wait for.
        if ($runtime->name === 'true_async') {
            for ($i = 0; $i < $size; $i++) {
                $handles[] = $start($task, 1);
            }
            Async\await(end($handles));
        } elseif ($runtime->name === 'php') {
            for ($i = 0; $i < $size; $i++) {
                (new \Fiber($task))->start(1);
            }
        } else {
            for ($i = 0; $i < $size; $i++) {
                $start($task, 1);
            }
        }
        return $sum === $size;
    }, runtimes: Job::WITH_PLAIN_PHP),
    'switch' => new Job(static function (Runtime $runtime, int $size): void {
        $turns = intdiv($size, 100);
        $yield = match ($runtime->name) {
            'true_async' => Async\suspend(...),
            'swoole' => Swoole\Coroutine::yield(...),
            'swow' => Swow\Coroutine::yield(...),
            'php' => \Fiber::suspend(...),
        };
        $task = static function () use ($yield, $turns): void {
            for ($i = 0; $i < $turns; $i++) {
                $yield();
            }
        };
        $start = $runtime->name !== 'php' ? $runtime->start : static function (\Closure $task): \Fiber {
            ($fiber = new \Fiber($task))->start();
            return $fiber;
        };
        $handles = array_map(static fn(): mixed => $start($task), range(1, 100));
        for ($i = 0; $i < $turns && $runtime->name !== 'true_async'; $i++) {
            foreach ($handles as $handle) {
                is_int($handle) ? Swoole\Coroutine::resume($handle) : $handle->resume();
            }
        }
        ($runtime->join)($handles);
    }, sizes: [2_000_000], runtimes: Job::WITH_PLAIN_PHP),
    'sleep once' => new Job(static function (Runtime $runtime, int $size): void {
        $nap = $runtime->nap;
        $runtime->together($size, static fn(): mixed => $nap(1));
    }, sizes: [1_000, 20_000], items: 100_000),
    'cancel' => new Job(static function (Runtime $runtime, int $size): bool {
        [$nap, $cancelled] = [$runtime->nap, 0];
        $task = static function () use ($nap, &$cancelled): void {
            try {
                $nap(60_000);
            } catch (\Throwable) {
                $cancelled++;
            }
        };
        $handles = array_map(static fn(): mixed => ($runtime->start)($task), range(1, $size));
        $nap(1);
        array_map($runtime->cancel, $handles);
        ($runtime->join)($handles);
        return $cancelled === $size;
    }, sizes: [1_000, 20_000], items: 100_000),
    'channel round trip' => new Job(static function (Runtime $runtime, int $size): void {
        [$questions, $answers] = [($runtime->channel)(1), ($runtime->channel)(1)];
        $play = static function (object $in, object $out) use ($runtime, $size): void {
            if ($runtime->name === 'true_async') {
                for ($i = 0; $i < $size; $i++) {
                    $out->send($in->recv());
                }
            } else {
                for ($i = 0; $i < $size; $i++) {
                    $out->push($in->pop());
                }
            }
        };
        $runtime->name === 'true_async' ? $questions->send(1) : $questions->push(1);
        $players = [($runtime->start)($play, $questions, $answers), ($runtime->start)($play, $answers, $questions)];
        ($runtime->join)($players);
        $runtime->name === 'true_async' ? $questions->recv() : $questions->pop();
    }, sizes: [1_000_000]),
    'channel, 10 to 10' => new Job(static function (Runtime $runtime, int $size): bool {
        [$channel, $share, $sum, $handles] = [($runtime->channel)(100), intdiv($size, 10), 0, []];
        $isOurs = $runtime->name === 'true_async';
        for ($pair = 0; $pair < 10; $pair++) {
            $handles[] = ($runtime->start)(static function () use ($channel, $isOurs, $share): void {
                for ($i = 0; $i < $share; $i++) {
                    $isOurs ? $channel->send(1) : $channel->push(1);
                }
            });
            $handles[] = ($runtime->start)(static function () use ($channel, $isOurs, $share, &$sum): void {
                for ($i = 0; $i < $share; $i++) {
                    $sum += $isOurs ? $channel->recv() : $channel->pop();
                }
            });
        }
        ($runtime->join)($handles);
        return $sum === $size;
    }, sizes: [1_000, 1_000_000], items: 1_000_000),
];
