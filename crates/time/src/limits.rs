//! The time that each part of a card needs for a demand, and the time that they take together.

use alloc::{collections::BTreeMap, string::String};

use warplens_hardware::{SECTOR, WARP};
use warplens_model::{Limit, Time};

use crate::demand::Demand;
use crate::rates::{self, Rates};
use crate::units;

/// The limits add up as the sides of a box do to its diagonal, but with this power in place of 2.
/// A part that is nearly busy makes queues, so limits that are close cost more than the greatest.
const OVERLAP: f64 = 3.0;

impl Demand {
    pub fn time(&self) -> Time {
        let rates = Rates::of(self.gpu.device);
        let ns_per_cycle = 1000.0 / f64::from(self.gpu.device.clock_mhz);
        // The busiest SM decides, and it runs a whole number of blocks.
        let on_one_sm = libm::ceil(self.blocks / self.sms) / self.blocks * ns_per_cycle;
        let mut limits = BTreeMap::from([
            (Limit::Dram, self.dram_ns(&rates)),
            (
                Limit::L2,
                self.l2_cycles(&rates) * on_one_sm + self.bulk_cycles(&rates) * ns_per_cycle,
            ),
            (Limit::L1, self.all_passes() / rates.passes * on_one_sm),
            (Limit::Issue, self.issue_cycles(&rates) * on_one_sm),
            (Limit::Maths, self.maths_cycles(&rates) * on_one_sm),
            (Limit::Atomics, self.atomic_cycles(&rates) * ns_per_cycle),
            (Limit::BlockStarts, self.blocks * rates::BLOCK_START_CYCLES * ns_per_cycle),
            (Limit::Latency, self.waves() * self.block_cycles(&rates) * ns_per_cycle),
        ]);
        // Where one limit is a part of another, only the greater of the two counts.
        let mut apart = limits.clone();
        let mut join = |a: Limit, b: Limit| {
            apart.remove(if limits[&a] < limits[&b] { &a } else { &b });
        };
        join(Limit::Issue, Limit::Maths);
        if rates.replays {
            join(Limit::Issue, Limit::L1);
        }
        let powers: f64 = apart.values().map(|ns| libm::pow(ns.max(0.0), OVERLAP)).sum();
        let ns = rates::LAUNCH_NS + libm::pow(powers, 1.0 / OVERLAP);

        limits.insert(Limit::Launch, rates::LAUNCH_NS);
        let greatest = limits.iter().max_by(|a, b| a.1.total_cmp(b.1));
        let bound_by = greatest.map_or(Limit::Launch, |(limit, _)| *limit);
        Time { ns, bound_by, limits, summary: String::new() }
    }

    /// How many times the SMs are filled with blocks, one filling after another.
    pub fn waves(&self) -> f64 {
        libm::ceil(self.blocks / (self.sms * self.blocks_per_sm()))
    }

    fn dram_ns(&self, rates: &Rates) -> f64 {
        let device = self.gpu.device;
        let (read, written) = (self.dram_bytes_read, self.dram_bytes_written);
        // What is still in L2 when the launch ends is written back after it.
        let held = f64::from(device.l2_kb) * 1024.0 * rates.l2_share;
        let left_behind = written * (held / (read + written).max(1.0)).min(1.0);
        (read + written - left_behind) * self.partition_imbalance
            / (device.bandwidth * rates.dram_share)
    }

    fn l2_cycles(&self, rates: &Rates) -> f64 {
        if self.gpu.device.l2_kb == 0 {
            return 0.0;
        }
        let sectors = self.l2_reads
            + (self.l2_writes - self.l2_partial_writes) * rates::L2_WRITE
            + self.l2_partial_writes * rates.l2_partial_write
            + self.atomics * rates::L2_ATOMIC;
        sectors / rates.l2_sectors
    }

    /// One SM's copy engine can take more than its share of L2 while others are idle.
    fn bulk_cycles(&self, rates: &Rates) -> f64 {
        let all_sms = self.sms.max(self.gpu.device.sms.into());
        let on_one_sm = libm::ceil(self.blocks / self.sms) / self.blocks;
        (self.bulk.l2_sectors / rates.l2_sectors / all_sms).max(self.bulk.engine_cycles * on_one_sm)
    }

    fn atomic_cycles(&self, rates: &Rates) -> f64 {
        let on_floats = self.work.atomics_on_floats;
        let each = if on_floats { rates.float_atomic_cycles } else { rates.integer_atomic_cycles };
        self.work.serial_atomics as f64 * each
    }

    /// A shuffle goes through the same crossbar as a request to shared memory.
    fn all_passes(&self) -> f64 {
        self.passes + (self.work.shuffles + self.work.unit_passes) as f64 + self.bulk.passes
    }

    fn issue_cycles(&self, rates: &Rates) -> f64 {
        let instructions = self.work.instructions as f64;
        if !rates.replays {
            return instructions / rates.issue;
        }
        // A pass of CC 1.x is for half a warp, and takes half of an instruction's cycles.
        let per_pass = (rates.issue / rates.passes).min(1.0);
        (instructions + (self.passes * per_pass - self.requests).max(0.0)) / rates.issue
    }

    fn maths_cycles(&self, rates: &Rates) -> f64 {
        let work = &self.work;
        let pipes = [
            (work.float, rates.float),
            (work.double, rates.double),
            (work.logic, rates.logic),
            (work.special, rates.special),
        ];
        let cycles = pipes.map(|(instructions, lanes)| instructions as f64 * WARP as f64 / lanes);
        let tensor = work.tensor_products as f64 / rates.tensor_products
            + work.warpgroup_products as f64 / units::WARPGROUP_PRODUCTS;
        cycles.into_iter().fold(tensor, f64::max)
    }

    /// How long a block would hold its place on an SM if nothing were in its way.
    fn block_cycles(&self, rates: &Rates) -> f64 {
        let (own, waits) = (self.own_cycles(rates), &self.work.waits);
        // A stage goes round: it is loaded, and then it is worked on. The others overlap with it.
        let share = (waits.bulk_loads / waits.bulk_stages.max(1.0)).min(1.0);
        own.max(own * share + waits.bulk_loads * self.bulk_trip_cycles())
    }

    /// The same, without its waits for bulk loads.
    fn own_cycles(&self, rates: &Rates) -> f64 {
        let (waits, warps) = (&self.work.waits, self.warps_per_block());
        let (fixed, for_each_warp) = rates::BARRIER_CYCLES;
        let own_passes = self.all_passes() / (self.blocks * warps) / rates.passes;
        let own_instructions = self.work.instructions as f64 / (self.blocks * warps);
        let arithmetic = waits.arithmetic * rates.arithmetic_cycles;
        rates::BLOCK_TURNOVER_CYCLES
            + arithmetic.max(own_instructions / rates.issue.min(1.0))
            + own_passes
            + waits.on_chip
                * (rates.shared_cycles
                    + self.remote_share * (units::REMOTE_CYCLES - rates.shared_cycles))
            + waits.unit_cycles
            + waits.barriers * (fixed + for_each_warp * warps)
            + waits.global * self.round_trip_cycles(rates)
    }

    /// Any miss among the many sectors of a trip makes it one to DRAM.
    fn bulk_trip_cycles(&self) -> f64 {
        let trips = (self.work.waits.bulk_loads * self.blocks).max(1.0);
        let missed = (self.dram_bytes_read / SECTOR as f64).min(self.bulk.read_sectors);
        let chance = (missed / trips).min(1.0);
        units::BULK_L2_CYCLES + chance * (units::BULK_DRAM_CYCLES - units::BULK_L2_CYCLES)
    }

    /// A round trip lasts as long as the slowest sector in it. Misses are taken to be spread evenly
    /// over the trips.
    fn round_trip_cycles(&self, rates: &Rates) -> f64 {
        if self.loads == 0.0 || self.gpu.device.l2_kb == 0 {
            return rates.l2_cycles;
        }
        let trips = (self.work.waits.global * self.blocks * self.warps_per_block()).min(self.loads);
        let sectors_per_load = self.loaded_sectors / self.loads;
        let chance = |sectors: f64| (sectors / sectors_per_load.max(1.0) / trips.max(1.0)).min(1.0);
        let from_dram = (self.dram_bytes_read / SECTOR as f64).min(self.l2_reads);
        rates.l1_cycles
            + chance(self.l2_reads) * (rates.l2_cycles - rates.l1_cycles)
            + chance(from_dram) * (rates.dram_cycles - rates.l2_cycles)
    }
}
