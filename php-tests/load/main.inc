<?php

// What scripts/load runs. Usage: php main.inc crowd|rounds|growth|server [NUMBER]

require __DIR__ . '/crowd.inc';
require __DIR__ . '/rounds.inc';
require __DIR__ . '/../examples/examples.inc';

function megabytes($bytes)
{
    return sprintf('%.1f MB', $bytes / 1e6);
}

function report_crowd($count = 1_000_000)
{
    [$each, $left, $seconds] = measure_crowd($count);
    echo "$count coroutines: $each bytes each; ", megabytes($left), " left $seconds s after their end\n";
    // A wait that is still armed can hold the scheduler's tables at their size.
    return $each <= 7000 && $left < 16e6 + 0.02 * $count * $each;
}

function report_rounds($count = 100_000)
{
    echo "$count rounds grew by ", json_encode($growth = measure_rounds($count)), "\n";
    return $growth['heap'] < 100_000 && $growth['footprint'] < 2e6 && $growth['descriptors'] <= 0 && $growth['mappings'] <= 2;
}

/** The benchmark's jobs that take any size, at that size and at ten times it. One round, so that neither reuses memory. */
function report_growth($size = 100_000)
{
    require $bench = __DIR__ . '/../../bench/Job.php';
    $isLinear = true;
    foreach (array_filter(Bench\Job::all(), fn($job) => in_array(100_000, $job->sizes)) as $name => $job) {
        [$small, $large] = array_map(function ($size) use ($bench, $name) {
            $command = [PHP_BINARY, '-d', 'memory_limit=-1', dirname($bench) . '/measure.php', 'true_async', $name, $size, $size];
            $measure = fn() => json_decode(shell_exec(implode(' ', array_map(escapeshellarg(...), $command))), true);
            // The fastest of three, because the host of a virtual machine may be slow to supply fresh memory.
            return min($measure(), $measure(), $measure());
        }, [$size, 10 * $size]);
        [$time, $memory] = [10 * $large['ns'] / $small['ns'], $large['peak'] / $small['peak']];
        printf("%s: %.1fx the time, %.1fx the peak memory\n", $name, $time, $memory);
        $isLinear = $isLinear && $time < 25 && $memory < 15;
    }
    return $isLinear;
}

/** The example server under wrk. Each run connects anew, and is followed by a look at the idle server. */
function report_server($seconds = 600)
{
    $server = start_example('http-server', [$address = free_address(), 1]);
    wait_until(fn() => str_contains($server->output(), 'listens'), $server->output(...));
    [$pid, $samples, $isClean] = [sscanf($server->output(), 'Process %d')[0], [], true];
    for ($run = 0; $run < max(3, $seconds / 30); $run++) {
        $report = shell_exec("wrk --threads 1 --connections 15000 --duration 30s --timeout 30s http://$address & "
            . "sleep 25; ls /proc/$pid/fd | wc -l; grep VmRSS /proc/$pid/status; wait");
        preg_match('/^(\d+)\nVmRSS:\s+(\d+).*?(\d+) requests in/ms', $report, $match) or throw new Exception($report);
        $errors = preg_match('/Socket errors.*|Non-2xx.*/', $report, $complaint) ? $complaint[0] : 'no errors';
        sleep(3);
        $samples[] = $now = [footprint($pid), (int) file_get_contents("http://$address/memory"), count_descriptors($pid)];
        printf("%d requests, $errors; busy: %d descriptors, %s; ", $match[3], $match[1], megabytes($match[2] * 1024));
        printf("idle: %s, heap %d bytes, %d descriptors\n", megabytes($now[0]), $now[1], $now[2]);
        $isClean = $isClean && !$complaint && $match[1] > 15_000;
    }
    // The first run still grows PHP's table of resources.
    [$first, $last] = [$samples[1], end($samples)];
    $isFlat = $last[0] < $first[0] + 8e6 && $last[1] < $first[1] + 1e6 && $last[2] <= $first[2] + 1;
    return $isClean && $isFlat && substr_count($server->output(), "\n") === 1;
}

exit(("report_$argv[1]")(...array_map(intval(...), array_slice($argv, 2))) ? 0 : 1);
