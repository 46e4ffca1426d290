#pragma once

#include <condition_variable>
#include <functional>
#include <mutex>
#include <thread>
#include <utility>

namespace limen::game {

// A thread that runs one job at a time. What a job wrote may be read once the worker is idle.
class Worker {
public:
    Worker() : thread_([this] { Work(); }) {}

    // Waits for the job.
    ~Worker() {
        Start([this] { is_stopping_ = true; });
        thread_.join();
    }

    void Start(std::function<void()> job) {
        Wait();
        const std::lock_guard lock(mutex_);
        job_ = std::move(job);
        is_busy_ = true;
        changed_.notify_all();
    }

    bool IsIdle() {
        const std::lock_guard lock(mutex_);
        return !is_busy_;
    }

    void Wait() {
        std::unique_lock lock(mutex_);
        changed_.wait(lock, [this] { return !is_busy_; });
    }

private:
    void Work() {
        std::unique_lock lock(mutex_);
        while (!is_stopping_) {
            changed_.wait(lock, [this] { return is_busy_; });
            lock.unlock();
            std::exchange(job_, nullptr)();
            lock.lock();
            is_busy_ = false;
            changed_.notify_all();
        }
    }

    std::mutex mutex_;
    std::condition_variable changed_;
    std::function<void()> job_;
    bool is_busy_ = false, is_stopping_ = false;
    std::thread thread_;
};

}  // namespace limen::game
