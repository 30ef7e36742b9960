<?php

// Usage: php measure.php RUNTIME JOB SIZE [ITEMS]. Prints, as JSON, this process's CPU nanoseconds for one item, its
// peak memory in bytes, and the job's own figures.

declare(strict_types=1);

namespace Bench;

require __DIR__ . '/Job.php';
require __DIR__ . '/Runtime.php';

function cpu_nanoseconds(): float
{
    $usage = getrusage();
    return ($usage['ru_utime.tv_sec'] + $usage['ru_stime.tv_sec']) * 1e9
        + ($usage['ru_utime.tv_usec'] + $usage['ru_stime.tv_usec']) * 1e3;
}

[$runtime, $job, $size] = [Runtime::named($argv[1]), Job::all()[$argv[2]], (int) $argv[3]];
$items = (int) ($argv[4] ?? $job->items);
$runtime->run(static function () use ($runtime, $job, $size, $items): void {
    $start = cpu_nanoseconds();
    for ($done = 0, $rounds = []; $done < $items; $done += $result['items'] ?? $size) {
        if (($result = ($job->work)($runtime, $size)) === false) {
            throw new \LogicException('The job gave a wrong result');
        }
        foreach (isset($result['items']) ? array_diff_key($result, ['items' => 0]) : [] as $name => $figure) {
            $rounds[$name][] = $figure;
        }
    }
    $each = (cpu_nanoseconds() - $start) / $done;
    $own = array_map(static fn(array $figures): float => array_sum($figures) / count($figures), $rounds);
    echo json_encode(['ns' => $each, 'peak' => getrusage()['ru_maxrss'] * 1024, 'own' => $own]);
});
