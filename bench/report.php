<?php

// Usage: php report.php [--runs=N] [--only=REGEX] [--chart=FILE] EXTENSION.so ...
// Runs the jobs on each runtime in turn, and prints the medians as a Markdown table.

declare(strict_types=1);

namespace Bench;

require __DIR__ . '/Job.php';
require __DIR__ . '/chart.php';

/** @return array<string, float> Figures by name, or none if the runtime fails at the job. */
function measure(?string $extension, string $runtime, string $job, int $size): array
{
    $command = [PHP_BINARY, '-d', 'memory_limit=-1', ...($extension ? ['-d', "extension=$extension"] : [])];
    $command = [...$command, __DIR__ . '/measure.php', $runtime, $job, (string) $size];
    $output = exec('timeout 60 ' . implode(' ', array_map(escapeshellarg(...), $command)), $lines, $status);
    if ($status !== 0 || !is_array($figures = json_decode($output, true))) {
        fprintf(STDERR, "%s failed at \"%s\" with status %d: %s\n", $runtime, $job, $status, implode("\n", $lines));
        return [];
    }
    return ['' => $figures['ns'], ...$figures['own']];
}

/** @param list<float> $values */
function median(array $values): float
{
    sort($values);
    return $values[intdiv(count($values), 2)];
}

/**
 * Returns our lead over the better peer or, without peers, over plain PHP.
 *
 * @param list<string> $runtimes
 * @param array<string, float> $medians
 */
function print_row(string $name, int $size, array $runtimes, array $medians): ?float
{
    $others = array_diff_key($medians, ['true_async' => 0] + (count($runtimes) > 2 ? ['php' => 0] : []));
    $lead = $others && isset($medians['true_async']) ? min($others) / $medians['true_async'] : null;
    $cells = array_map(
        static fn(string $runtime): string => isset($medians[$runtime]) ? number_format($medians[$runtime]) : '',
        $runtimes,
    );
    echo '| ', implode(' | ', [$name, number_format($size), ...$cells, $lead ? sprintf('%.2fx', $lead) : '']), " |\n";
    return $lead;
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
                $figures = measure($extensions[$runtime], $runtime, $name, $size);
                $status = $figures || $runtime !== 'true_async' ? $status : 1;
                foreach ($figures as $figure => $value) {
                    $samples[$figure ? "$name, $figure" : $name][$runtime][] = $value;
                }
            }
        }
        foreach ($samples as $row => $values) {
            $lead = print_row($row, $size, array_keys($extensions), array_map(median(...), $values));
            $leads[$row] = $size === 1_000 ? $lead : $leads[$row] ?? $lead;
        }
    }
}
if (isset($options['chart'])) {
    file_put_contents($options['chart'], chart(array_filter($leads)));
}
exit($status);
