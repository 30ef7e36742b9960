<?php

/**
 * Books payments from a Redis list into PostgreSQL, several at a time, through one pooled PDO.
 * On SIGTERM it finishes the jobs that it has taken. After a crash, the next start takes them again.
 *
 * Add a job:   redis-cli LPUSH payments '{"id": 1, "account": 7, "cents": 250}'
 * Environment: DATABASE_DSN, REDIS_HOST, REDIS_PORT, QUEUE, and WORKER, a name that no other running worker has
 * Tables:      accounts (id integer PRIMARY KEY, cents integer), payments (id integer PRIMARY KEY)
 */

declare(strict_types=1);

use Async\Future;
use Async\Signal;

use function Async\iterate;
use function Async\signal;

const CONCURRENCY = 8;

function connectToRedis(): Redis
{
    $redis = new Redis();
    $redis->connect(getenv('REDIS_HOST') ?: '127.0.0.1', (int) (getenv('REDIS_PORT') ?: 6379));
    return $redis;
}

/** @return Generator<string> the jobs, each of which stays in the list $taken until it is done */
function takeJobs(string $queue, string $taken, Future $stop): Generator
{
    // A connection of its own, since other calls would queue behind the blocking pop.
    $redis = connectToRedis();
    yield from $redis->lRange($taken, 0, -1);
    while (!$stop->isCompleted()) {
        $job = $redis->brpoplpush($queue, $taken, 1);
        if (is_string($job)) {
            yield $job;
        }
    }
}

function book(PDO $pdo, int $id, int $account, int $cents): void
{
    // The transaction keeps one of the pool's connections for this coroutine.
    $pdo->beginTransaction();
    try {
        // A job that comes a second time changes nothing.
        $record = $pdo->prepare('INSERT INTO payments (id) VALUES (?) ON CONFLICT DO NOTHING');
        $record->execute([$id]);
        if ($record->rowCount() === 1) {
            $credit = $pdo->prepare('UPDATE accounts SET cents = cents + ? WHERE id = ?');
            $credit->execute([$cents, $account]);
            if ($credit->rowCount() === 0) {
                throw new DomainException("There is no account $account");
            }
        }
    } catch (Throwable $error) {
        $pdo->rollBack();
        throw $error;
    }
    $pdo->commit();
}

// It is polled and never awaited, which would give a warning without ignore().
$stop = signal(Signal::SIGTERM)->ignore();
$queue = getenv('QUEUE') ?: 'payments';
$taken = "$queue:taken:" . (getenv('WORKER') ?: 'default');
$redis = connectToRedis();
$pdo = new PDO(getenv('DATABASE_DSN') ?: 'pgsql:host=127.0.0.1;dbname=shop', options: [
    PDO::ATTR_POOL_ENABLED => true,
    PDO::ATTR_POOL_MIN => 1,
    PDO::ATTR_POOL_MAX => CONCURRENCY,
]);

// iterate() takes a job only when one of its coroutines is free.
iterate(takeJobs($queue, $taken, $stop), function (string $job) use ($pdo, $redis, $queue, $taken): void {
    try {
        book($pdo, ...json_decode($job, true, flags: JSON_THROW_ON_ERROR));
    } catch (Exception | Error $error) {
        // Not Throwable: a cancelled job has not failed, and stays in $taken.
        error_log("Failed: $job: {$error->getMessage()}");
        $redis->lPush("$queue:failed", $job);
    }
    $redis->lRem($taken, $job, 1);
}, CONCURRENCY);
