// Replays `walk.txt` through the Kotlin binding.
import java.io.File
import kotlin.math.abs
import uniffi.zoomloc.Model
import uniffi.zoomloc.Tracker
import uniffi.zoomloc.ZoomlocException

fun refuses(words: String, call: () -> Unit) {
    val error = runCatching(call).exceptionOrNull()
    check(error is ZoomlocException && words in error.message!!) { "$error for $words" }
}

fun isNear(value: Double?, expected: String) =
    if (expected == "None") value == null else abs(value!! - expected.toDouble()) < 1e-3

fun main() {
    val bytes = File("app.model").readBytes()
    val model = Model(bytes)
    val tracker = Tracker(model)
    refuses("not a zoomloc model") { Model(ByteArray(20)) }
    refuses("cut short") { Model(bytes.copyOf(bytes.size - 9)) }
    refuses("not dBm") { model.locate(mapOf("a" to 57.0)) }
    refuses("seconds") { tracker.predict(Double.NaN) }
    refuses("three numbers") { tracker.sense(0.0, listOf(0f, 9.8f), listOf(0f, 0f, 0f)) }

    var agreed = 0
    for (line in File("walk.txt").readLines()) {
        val words = line.split(" ")
        val seconds = words[1].toDouble()
        if (words[0] == "sense") {
            val values = words.drop(2).map { it.toFloat() }
            tracker.sense(seconds, values.take(3), values.drop(3))
            continue
        }
        val (status, x, y, radius, floor) = words.drop(2)
        val readings = words.drop(7).associate { it.substringBefore("=") to it.substringAfter("=").toDouble() }
        val found = when {
            words[0] == "locate" -> model.locate(readings)
            readings.isEmpty() -> tracker.predict(seconds)
            else -> tracker.update(seconds, readings)
        }
        val isRight = found.status == status && (found.floor ?: "None") == floor
        check(isRight && isNear(found.x, x) && isNear(found.y, y) && isNear(found.radius, radius)) { "$found for $line" }
        agreed += 1
    }
    check(agreed == 200)
    println("Kotlin agrees")
}
