<?php

/** Resident memory and page tables, in bytes. */
function footprint($process = 'self')
{
    preg_match_all('/^(?:VmRSS|VmPTE):\s+(\d+)/m', file_get_contents("/proc/$process/status"), $match);
    return array_sum($match[1]) * 1024;
}

function count_descriptors($process = 'self')
{
    return count(scandir("/proc/$process/fd")) - 2;
}

function count_mappings($process = 'self')
{
    return count(file("/proc/$process/maps"));
}
