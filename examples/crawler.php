<?php

/**
 * Crawls one site, a few pages at a time, and prints each page's status. Exits with 1 if any page failed.
 *
 * Usage: php crawler.php [URL [CONCURRENCY [MAX_PAGES]]]
 */

declare(strict_types=1);

use Async\TaskSet;

const PAGE_TIMEOUT_SECONDS = 10;

/** @return array{path: string, status: int, error: string, links: list<string>} */
function visit(string $origin, string $path): array
{
    $curl = curl_init($origin . $path);
    curl_setopt_array($curl, [CURLOPT_RETURNTRANSFER => true, CURLOPT_TIMEOUT => PAGE_TIMEOUT_SECONDS]);
    preg_match_all('/<a\s[^>]*?href=["\']([^"\'#]+)/i', (string) curl_exec($curl), $matches);
    $links = array_map(html_entity_decode(...), $matches[1]);
    // A redirect counts as a link, so that it cannot lead off the site either.
    $links[] = (string) curl_getinfo($curl, CURLINFO_REDIRECT_URL);
    $paths = array_map(fn(string $link): ?string => resolve($origin, $path, $link), $links);
    return [
        'path' => $path,
        'status' => curl_getinfo($curl, CURLINFO_RESPONSE_CODE),
        'error' => curl_error($curl),
        'links' => array_values(array_filter($paths)),
    ];
}

/** The path that a link on the page $from leads to, or null if it leaves the site. */
function resolve(string $origin, string $from, string $link): ?string
{
    $path = match (true) {
        str_starts_with("$link/", "$origin/") => substr($link, strlen($origin)) ?: '/',
        $link === '', preg_match('~^([a-z][a-z\d+.-]*:|//)~i', $link) === 1 => null,
        $link[0] === '/' => $link,
        $link[0] === '?' => strtok($from, '?') . $link,
        default => preg_replace('~[^/]*$~', '', strtok($from, '?')) . $link,
    };
    for ($dotSegments = 1; $path !== null && $dotSegments > 0;) {
        $path = preg_replace('~^[^?]*?\K(/\.|(/[^/?]+)?/\.\.)(/|$)~', '/', $path, 1, $dotSegments);
    }
    return $path;
}

$concurrency = (int) ($argv[2] ?? 8);
$maxPages = (int) ($argv[3] ?? 1000);
$isUrl = preg_match('~^(https?://[^/]+)(.*)~', $argv[1] ?? 'http://127.0.0.1:8080', $url);
if (!$isUrl || min($concurrency, $maxPages) < 1) {
    fwrite(STDERR, "Usage: php crawler.php [URL [CONCURRENCY [MAX_PAGES]]]\n");
    exit(2);
}
[$origin, $start] = [$url[1], $url[2] ?: '/'];

// $maxPages bounds the queue, so the set needs no limit of its own.
$visits = new TaskSet(concurrency: $concurrency, queueLimit: 0);
$visits->spawn(visit(...), $origin, $start);
$seen = [$start => true];
$failures = 0;

while (count($visits) > 0) {
    $page = $visits->joinNext()->await();
    echo $page['path'], ' ', $page['error'] ?: $page['status'], "\n";
    $failures += (int) ($page['error'] !== '' || $page['status'] >= 400);
    foreach ($page['links'] as $path) {
        if (!isset($seen[$path]) && count($seen) < $maxPages) {
            $seen[$path] = true;
            $visits->spawn(visit(...), $origin, $path);
        }
    }
}
exit($failures > 0 ? 1 : 0);
