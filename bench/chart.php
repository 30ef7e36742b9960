<?php

declare(strict_types=1);

namespace Bench;

/**
 * An SVG bar chart, with a line where the better peer stands.
 *
 * @param array<string, float> $leads
 */
function chart(array $leads): string
{
    [$left, $unit, $height, $rows, $y] = [200, 380 / max([2, ...$leads]), 24 * count($leads) + 44, '', 36];
    foreach ($leads as $name => $lead) {
        $rows .= sprintf(
            '<text x="%d" y="%d" text-anchor="end">%s</text><rect x="%d" y="%d" width="%d" height="16" fill="%s"/>'
                . '<text x="%8$d" y="%2$d">%9$.1fx</text>' . "\n",
            $left - 8,
            $y + 13,
            htmlspecialchars($name),
            $left,
            $y,
            $lead * $unit,
            $lead < 1 ? '#c44' : '#37a',
            $left + max($lead, 1) * $unit + 6,
            $lead,
        );
        $y += 24;
    }
    $peer = (int) ($left + $unit);
    return <<<SVG
        <svg xmlns="http://www.w3.org/2000/svg" width="640" height="$height" font-family="sans-serif" font-size="13">
        <rect width="100%" height="100%" fill="white"/>
        <text x="$left" y="20" font-weight="bold">Speed, where the better peer is 1x</text>
        $rows<path d="M$peer 30V$y" stroke="black" stroke-dasharray="3"/>
        </svg>

        SVG;
}
