// SPDX-License-Identifier: GPL-2.0
/* The worker's tasks. */
#include <kunit/test.h>

#include "worker.h"

struct fixture {
	struct ipoib_worker worker;
	struct ipoib_task task;
	unsigned long when;
	unsigned int runs;
};

static void run(struct ipoib_task *task)
{
	struct fixture *fixture = container_of(task, struct fixture, task);

	fixture->runs++;
	ipoib_task_wait_until(task, fixture->when);
}

static void run_asking_for(struct fixture *fixture, unsigned long when)
{
	fixture->when = when;
	ipoib_task_schedule(&fixture->task);
	flush_work(&fixture->worker.work);
}

static void stop(struct fixture *fixture)
{
	ipoib_worker_lock(&fixture->worker);
	ipoib_task_stop(&fixture->task);
	ipoib_worker_unlock(&fixture->worker);
}

/* A timer left from an earlier run would, once overdue, swallow the next request. */
static void each_run_sets_its_own_deadline(struct kunit *test)
{
	struct fixture *fixture = test->priv;

	run_asking_for(fixture, jiffies + 300 * HZ);
	run_asking_for(fixture, jiffies + 900 * HZ);
	KUNIT_EXPECT_EQ(test, fixture->task.timer.expires, fixture->when);
}

static void schedules_merge(struct kunit *test)
{
	struct fixture *fixture = test->priv;

	ipoib_worker_lock(&fixture->worker);
	ipoib_task_schedule(&fixture->task);
	ipoib_task_schedule(&fixture->task);
	ipoib_worker_unlock(&fixture->worker);
	flush_work(&fixture->worker.work);
	KUNIT_EXPECT_EQ(test, fixture->runs, 1);
}

static void a_stopped_task_never_runs(struct kunit *test)
{
	struct fixture *fixture = test->priv;

	run_asking_for(fixture, jiffies + 300 * HZ);
	stop(fixture);
	run_asking_for(fixture, jiffies + HZ);
	KUNIT_EXPECT_EQ(test, fixture->runs, 1);
	KUNIT_EXPECT_FALSE(test, timer_pending(&fixture->task.timer));
}

static int set_up(struct kunit *test)
{
	struct fixture *fixture = kunit_kzalloc(test, sizeof(*fixture), GFP_KERNEL);

	KUNIT_ASSERT_NOT_NULL(test, fixture);
	KUNIT_ASSERT_EQ(test, ipoib_worker_module_init(), 0);
	fixture->when = jiffies;
	ipoib_worker_init(&fixture->worker);
	ipoib_task_init(&fixture->task, &fixture->worker, run);
	test->priv = fixture;
	return 0;
}

static void tear_down(struct kunit *test)
{
	struct fixture *fixture = test->priv;

	if (!fixture)
		return;
	stop(fixture);
	ipoib_worker_destroy(&fixture->worker);
	ipoib_worker_module_exit();
}

static struct kunit_case worker_cases[] = {
	KUNIT_CASE(each_run_sets_its_own_deadline),
	KUNIT_CASE(schedules_merge),
	KUNIT_CASE(a_stopped_task_never_runs),
	{}
};

static struct kunit_suite worker_suite = {
	.name = "worker", .init = set_up, .exit = tear_down, .test_cases = worker_cases,
};

kunit_test_suite(worker_suite);
