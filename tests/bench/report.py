"""Prints the benchmark's figures as Markdown. Times are CPU time unless they say otherwise."""

STAGES = ("detector", "segmenter", "encoder", "classifier")


def _table(header, rows):
    for row in (header, ["---"] * len(header), *rows):
        print("| " + " | ".join(map(str, row)) + " |")
    print(flush=True)


def _versus(peer_ms, own_ms):
    return f"{peer_ms / own_ms:.1f}x less ({own_ms:.1f} against {peer_ms:.0f} ms)"


def _ratios(run):
    fleet, single = (sum(run[server]["cpu_ms"].values()) for server in ("fleet", "single"))
    lone = [sum(run[server]["lone_cpu_ms"].values()) for server in ("fleet", "single")]
    boxless = [sum(run[server]["boxless_cpu_ms"].values()) for server in ("fleet", "single")]
    added = run["large_classify_ms"] - run["small_classify_ms"]
    two, one = run["fleet"]["rate"], run["one_core"]["rate"]
    return {
        "Classify through five processes, against the chain": _versus(run["chain_ms"], fleet),
        "Classify in one process, against the chain": _versus(run["chain_ms"], single),
        "Without a box, against with one": (
            f"{boxless[0] / fleet:.2f}x in five processes, {boxless[1] / single:.2f}x in one"
        ),
        "Five processes against one": f"{fleet / single - 1:.1%} more",
        "The same with one caller at a time": f"{lone[0] / lone[1] - 1:.1%} more",
        "Segmenter, against `cv::grabCut`": _versus(run["grab_cut_ms"], run["segment_ms"]),
        "Their mask IoU": f"{run['segment_iou']:.3f} against {run['grab_cut_iou']:.3f}",
        "SIFT, PCA and Fisher, against VLFeat": _versus(run["vlfeat_ms"], run["fisher_ms"]),
        "Their vectors' cosine": (
            f"mean {run['fisher_cosine']:.4f}, least {run['fisher_least_cosine']:.4f}"
        ),
        "Filter responses, against `sgemm`": (
            f"{run['filters_gflops'] / run['sgemm_gflops']:.0%} "
            f"({run['filters_gflops']:.0f} of {run['sgemm_gflops']:.0f} GFLOP/s)"
        ),
        "Fleet on 2 cores, against 1": f"{two / one:.2f}x ({two:.0f} against {one:.0f} images/s)",
        "What 24 megapixels add, against `cv::imdecode`": (
            f"{added / run['imdecode_ms']:.2f}x ({added:.0f} against {run['imdecode_ms']:.0f} ms)"
        ),
        **{
            f"Fleet latency at {share:.0%} load": "p50 {:.0f} ms, p99 {:.0f} ms".format(
                *run["fleet"][share]
            )
            for share in (0.5, 0.9)
        },
        "From start to the first answer": (
            f"fleet {run['fleet']['start_s']:.2f} s, one process {run['single']['start_s']:.2f} s"
        ),
    }


def serving(runs):
    """`runs` holds the figures for each column, by its title."""
    columns = [_ratios(run) for run in runs.values()]
    _table(["What", *runs], [[name, *(column[name] for column in columns)] for name in columns[0]])

    run = next(iter(runs.values()))
    own = {stage: run[f"{stage}_ms"] for stage in STAGES}
    own["coordinator"] = run["classify_ms"] - sum(own.values())
    cpu, peak = run["fleet"]["cpu_ms"], run["fleet"]["peak_mb"]
    _table(
        ["Service", "Its stage alone, ms", "Share", "As a process, ms", "Peak memory, MB"],
        [
            [
                name,
                f"{ms:.2f}",
                f"{ms / run['classify_ms']:.0%}",
                f"{cpu[f'symbio-{name}']:.2f}",
                f"{peak[f'symbio-{name}']:.0f}",
            ]
            for name, ms in own.items()
        ],
    )


def _cost(figures):
    return "{cpu_s:.0f} s of CPU, {wall_s:.0f} s by the clock, {peak_gb:.2f} GB".format(**figures)


def training(figures, run):
    chain_s = figures["photos"] * (run["chain_ms"] - run["chain_svm_ms"]) / 1e3
    print(
        f"Training on {figures['photos']} photos: {_cost(figures)}. The chain needs "
        f"{chain_s:.0f} s to encode them once, {chain_s / figures['cpu_s']:.1f}x as much.\n",
        flush=True,
    )


def accuracy(profile, figures, cost):
    print(
        f"Profile {profile}: mA {figures['mean_accuracy']:.1%}, "
        f"mAP {figures['mean_average_precision']:.1%} on {figures['images']} test photos.",
        f"Training: {_cost(cost)}.\n" if cost else "\n",
        flush=True,
    )


def scaling(runs):
    base = next(iter(runs.values()))["cpu_s"]
    _table(
        ["Photos", "Classes", "Training", "CPU against the first"],
        [[*size, _cost(run), f"{run['cpu_s'] / base:.1f}x"] for size, run in runs.items()],
    )


def interfaces(rates):
    def cell(rate, name):
        share = "" if name == "gRPC" else f" ({rate[name] / rate['gRPC']:.0%})"
        return f"{rate[name]:.1f}{share}"

    names = next(iter(rates.values()))
    _table(
        ["Images a second", *rates],
        [[name, *(cell(rate, name) for rate in rates.values())] for name in names],
    )
