<?php

// Usage: php report.php [--runs=N] [--only=REGEX] [--chart=FILE] EXTENSION.so ...
// Runs the jobs on each runtime in turn, and prints the medians as a Markdown table.

declare(strict_types=1);

namespace Bench;

require __DIR__ . '/Job.php';
require __DIR__ . '/chart.php';

/** Null if the runtime fails at the job. */
function measure(?string $extension, string $runtime, string $job, int $size): ?float
{
    $command = [PHP_BINARY, '-d', 'memory_limit=-1', ...($extension ? ['-d', "extension=$extension"] : [])];
    $command = [...$command, __DIR__ . '/measure.php', $runtime, $job, (string) $size];
    $output = exec('timeout 60 ' . implode(' ', array_map(escapeshellarg(...), $command)), $lines, $status);
    if ($status !== 0 || !is_numeric($output)) {
        fprintf(STDERR, "%s failed at \"%s\" with status %d: %s\n", $runtime, $job, $status, implode("\n", $lines));
        return null;
    }
    return (float) $output;
}

/** @param list<?float> $values */
function median(array $values): ?float
{
    sort($values);
    return in_array(null, $values, true) ? null : $values[intdiv(count($values), 2)];
}

$options = getopt('', ['runs:', 'only:', 'chart:'], $first);
$files = array_slice($argv, $first);
$extensions = array_combine(array_map(static fn(string $file): string => basename($file, '.so'), $files), $files);
$extensions['php'] = null;
[$leads, $status] = [[], 0];

echo '| Job | Items | ', implode(' | ', array_keys($extensions)), " | Lead |\n";
echo '|---|', str_repeat('--:|', count($extensions) + 2), "\n";
foreach (Job::all() as $name => $job) {
    if (!preg_match('{' . ($options['only'] ?? '') . '}', $name) || !extension_loaded($job->extension ?? 'core')) {
        continue;
    }
    foreach ($job->sizes as $size) {
        $samples = [];
        for ($run = 0; $run < ($options['runs'] ?? 3); $run++) {
            foreach (array_intersect(array_keys($extensions), $job->runtimes) as $runtime) {
                $samples[$runtime][] = measure($extensions[$runtime], $runtime, $name, $size);
            }
        }
        $medians = array_filter(array_map(median(...), $samples));
        $peers = array_diff_key($medians, ['true_async' => 0, 'php' => 0]);
        $status = isset($medians['true_async']) ? $status : 1;
        $lead = $peers && isset($medians['true_async']) ? min($peers) / $medians['true_async'] : null;
        $leads[count($job->sizes) > 1 ? "$name, " . number_format($size) : $name] = $lead;
        $cells = array_map(
            static fn(string $runtime): string => isset($medians[$runtime]) ? number_format($medians[$runtime]) : '',
            array_keys($extensions),
        );
        $row = [$name, number_format($size), ...$cells, $lead === null ? '' : sprintf('%.2fx', $lead)];
        echo '| ', implode(' | ', $row), " |\n";
    }
}
if (isset($options['chart'])) {
    file_put_contents($options['chart'], chart(array_filter($leads)));
}
exit($status);
