<?php
// The entry of scripts/stress: takes the first seed and a count below 255, and exits with the number of failures.

require_once __DIR__ . '/runner.inc';

exit(Stress\run_seeds((int) $argv[1], (int) $argv[2]));
